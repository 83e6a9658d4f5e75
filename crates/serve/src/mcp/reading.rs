//! The tools that change nothing.

use std::path::PathBuf;

use accord_formats::spec::Spec;
use accord_gate::{ReportData, Selection, SpecState, Verdict};
use accord_project::agents::questions::{self, Question};
use accord_project::author::generate::UntestableCriterion;
use accord_project::decisions::approval::{self, Shown, Target};
use accord_project::inspect::status;
use accord_project::judge::gate::{self, Range};
use accord_project::results::{GateVerdict, ReviewListOutput};
use accord_project::{Project, Result};
use accord_run::inspect::StatusOutput;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::{Effect, Tool, non_empty};

const ANSWERS_SHOWN: usize = 10;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Gate {
    /// The branch or commit that the change is to merge into. By default the protected branch.
    base: String,
    /// The commit to judge. By default the work tree, uncommitted files included.
    head: String,
    /// Judge every spec and task, not only those that the change touches or names.
    all: bool,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct GateReply {
    #[serde(flatten)]
    report: ReportData,
    #[serde(flatten)]
    verdict: GateVerdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'static str>,
}

impl Tool for Gate {
    const NAME: &str = "gate";
    const TITLE: &str = "Judge the change";
    const DESCRIPTION: &str = "Would this change be allowed to merge? Call it before you say that \
                               you are done. Gives `verdict` (PASS, CONDITIONAL_PASS or BLOCKED) \
                               and `findings`, each with its file, line and `help`. It runs no \
                               tests: where proof is missing, run `accord prove`.";
    const EFFECT: Effect = Effect::Reads;

    type Output = GateReply;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let range = Range { base: non_empty(&self.base), head: non_empty(&self.head) };
        let selection = if self.all { Selection::All } else { Selection::InScope };
        let result = gate::judge(project, &range, selection)?;
        let verdict = GateVerdict::from(&result);
        let next = (result.report.verdict() == Verdict::Blocked)
            .then_some("follow the `help` of each error; where it takes a person, tell them");
        Ok(GateReply { report: result.report.into_data(), verdict, next })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Status {
    /// Include finished specs and tasks, and in `holds` every merged criterion.
    all: bool,
    /// A file or folder that you are about to edit. `holds` then has the merged criteria that rest
    /// on it, each with its test.
    path: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct StatusReply {
    #[serde(flatten)]
    status: StatusOutput,
    /// The questions from this work tree that were answered last, the latest first.
    answers: Vec<Question>,
    base_sha: Option<String>,
}

impl Tool for Status {
    const NAME: &str = "status";
    const TITLE: &str = "See what is open";
    const DESCRIPTION: &str = "What is open in the repository: specs with their state and \
                               criteria, tasks with their wishes, review items, `runs` that wait \
                               for a person, and your `questions` with the latest `answers`. Also \
                               gives the `base_sha` for a new spec. Start here to learn names and \
                               IDs. With `path`, it gives the promises that a file serves; ask \
                               before you edit it.";
    const EFFECT: Effect = Effect::Reads;

    type Output = StatusReply;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let status = StatusOutput::read(
            project,
            self.all,
            non_empty(&self.path).map(PathBuf::from).as_slice(),
        )?;
        let answered = questions::asked_here(project)?.into_iter().rev().filter(|it| !it.is_open());
        let answers = answered.take(ANSWERS_SHOWN).collect();
        let base_sha = gate::base_of_work(project, &project.settings()?)?.map(|id| id.to_string());
        Ok(StatusReply { status, answers, base_sha })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReadSpec {
    /// The spec's slug, its path, or its task's ID.
    spec: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SpecReply {
    #[serde(flatten)]
    spec: Shown,
    /// The criteria that probably no test could show; see `propose_criteria`.
    untestable: Vec<UntestableCriterion>,
    next: &'static str,
}

impl Tool for ReadSpec {
    const NAME: &str = "read_spec";
    const TITLE: &str = "Read a spec";
    const DESCRIPTION: &str = "A spec's `text`, its `state`, its `contract` with the task's \
                               wishes, and its binding `rules`: what a person said when approving \
                               it, which your work must follow. `objection` says why it was \
                               returned or rejected.";
    const EFFECT: Effect = Effect::Reads;

    type Output = SpecReply;

    fn call(self, project: &Project) -> Result<Self::Output> {
        let spec = approval::show(project, Target { spec: &self.spec, ..Target::default() })?;
        let untestable =
            UntestableCriterion::all(&Spec::parse(&spec.text.as_str().into(), &spec.overview.path));
        Ok(SpecReply { next: next_step(spec.overview.state), spec, untestable })
    }
}

/// What an agent should do with a spec in this state.
pub(super) fn next_step(state: SpecState) -> &'static str {
    match state {
        SpecState::Draft => "call `submit_spec` when it is ready for a person's review",
        SpecState::PendingReview => "it waits for a person's approval; call `request_approval`",
        SpecState::Approved => {
            "build it by its `rules`, and call `set_criterion` for each criterion"
        }
        SpecState::Rejected => {
            "read `objection`; after a return, edit the file and call `submit_spec`, else stop"
        }
        SpecState::Escalated => "a person has taken it over; stop",
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListReviews {}

impl Tool for ListReviews {
    const NAME: &str = "list_reviews";
    const TITLE: &str = "List review items";
    const DESCRIPTION: &str = "A person's remarks on the code: each `REVIEW:` comment, and each \
                               recorded item that is still open, with its file, line and class. \
                               Fix the code or answer in your reply, and leave the comment: a \
                               person resolves it.";
    const EFFECT: Effect = Effect::Reads;

    type Output = ReviewListOutput;

    fn call(self, project: &Project) -> Result<Self::Output> {
        Ok(ReviewListOutput { items: status::review_items(project)? })
    }
}
