//! The tools that change nothing.

use accord_gate::{Selection, SpecState, Verdict};
use accord_project::agents::questions;
use accord_project::author::review::{self, ScanScope};
use accord_project::decisions::approval::{self, Target};
use accord_project::inspect::status;
use accord_project::judge::gate::{self, Range};
use accord_project::{Project, Result};
use accord_run::engine::State;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::{Effect, Tool, given};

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

impl Tool for Gate {
    const NAME: &str = "gate";
    const TITLE: &str = "Judge the change";
    const DESCRIPTION: &str = "Would this change be allowed to merge? Call it before you say that \
                               you are done. Gives `verdict` (PASS, CONDITIONAL_PASS or BLOCKED) \
                               and `findings`, each with its file, line and `help`. It runs no \
                               tests: where proof is missing, run `accord prove`.";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, project: &Project) -> Result<Value> {
        let range = Range { base: given(&self.base), head: given(&self.head) };
        let selection = if self.all { Selection::All } else { Selection::InScope };
        let judgement = gate::judge(project, &range, selection)?;
        let verdict = judgement.report.verdict();
        let mut data = json!(judgement.report);
        data["verdict"] = json!(verdict);
        data["base"] = json!(judgement.base.map(|id| id.to_string()));
        data["head"] = json!(judgement.head.map(|id| id.to_string()));
        if verdict == Verdict::Blocked {
            data["next"] =
                "follow the `help` of each error; where it takes a person, tell them".into();
        }
        Ok(data)
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Status {
    /// Include finished specs and tasks.
    all: bool,
}

impl Tool for Status {
    const NAME: &str = "status";
    const TITLE: &str = "See what is open";
    const DESCRIPTION: &str = "What is open in the repository: specs with their state and \
                               criteria, tasks with their wishes, review items, `runs` that wait \
                               for a person, and your `questions` with the latest `answers`. Also \
                               gives the `base_sha` for a new spec. Start here to learn names and \
                               IDs.";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, project: &Project) -> Result<Value> {
        let mut data = status::read(project, self.all)?.data();
        data["runs"] = accord_run::waiting_runs(project).iter().map(State::summary).collect();
        let answered = questions::asked_here(project)?.into_iter().rev().filter(|it| !it.is_open());
        data["answers"] = json!(answered.take(ANSWERS_SHOWN).collect::<Vec<_>>());
        let base = gate::base_of_work(project, &project.settings()?)?;
        data["base_sha"] = json!(base.map(|id| id.to_string()));
        Ok(data)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReadSpec {
    /// The spec's slug, its path, or its task's ID.
    spec: String,
}

impl Tool for ReadSpec {
    const NAME: &str = "read_spec";
    const TITLE: &str = "Read a spec";
    const DESCRIPTION: &str = "A spec's `text`, its `state`, its `contract` with the task's \
                               wishes, and its binding `rules`: what a person said when approving \
                               it, which your work must follow. `objection` says why it was \
                               returned or rejected.";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, project: &Project) -> Result<Value> {
        let shown = approval::show(project, Target { spec: &self.spec, ..Target::default() })?;
        let mut data = json!(shown);
        data["next"] = next_step(shown.overview.state).into();
        Ok(data)
    }
}

pub(super) fn next_step(state: SpecState) -> &'static str {
    match state {
        SpecState::Draft => "call `submit_spec` when it is ready for a person's review",
        SpecState::PendingReview => "it waits for a person's approval; tell them, and stop",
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
                               Mend the code or answer in your reply, and leave the comment: a \
                               person resolves it.";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, project: &Project) -> Result<Value> {
        let mut items = review::scan(project, &ScanScope::default())?;
        let mut recorded = gate::status(project)?.report.into_data().reviews;
        recorded.retain(|item| items.iter().all(|marker| marker.id != item.id));
        items.extend(recorded);
        Ok(json!({ "items": items }))
    }
}
