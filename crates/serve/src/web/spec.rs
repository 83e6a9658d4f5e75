//! A spec's page, and decisions on the spec.

use std::collections::BTreeMap;

use accord_gate::SpecState;
use accord_project::decisions::approval::{
    self, Shown, StateChange, StateChanged, Target, Version,
};
use accord_project::decisions::decide::{self, DecisionOptions};
use accord_project::inspect::branch::BranchVerdict;
use accord_project::inspect::bundle;
use accord_project::inspect::trace::{self, Trace};
use accord_run::engine::{Question, RunId};
use accord_run::inspect::SpecInRun;
use accord_run::{Resolution, decision_comment};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::app::Context;
use super::reply::{HttpError, Reply};
use super::rows::{RunRow, page_path, run_rows};

/// Everything about one spec.
#[derive(Serialize, JsonSchema)]
pub(super) struct SpecPage {
    #[serde(flatten)]
    spec: Shown,
    page: String,
    /// The verdict on the branch that it is on.
    branch: BranchVerdict,
    trace: Trace,
    versions: Vec<Version>,
    /// The statuses that a person can give it now, the usual one first.
    moves: Vec<NewStatus>,
    open_questions: Vec<Question>,
    /// The run in whose worktree it is.
    run: Option<RunRow>,
    /// Whether that run waits for a decision on it.
    is_awaited: bool,
    /// Every run that works on it, the latest first.
    runs: Vec<RunRow>,
    /// The commands for `moves`, if they need a signature and the server has no key.
    commands: Option<Vec<String>>,
    /// The people whose signatures count.
    signers: Vec<String>,
}

/// A decision on a spec, as the API names it.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum NewStatus {
    PendingReview,
    Approved,
    Returned,
    Rejected,
}

impl From<StateChange> for NewStatus {
    fn from(change: StateChange) -> Self {
        match change {
            StateChange::Submit => Self::PendingReview,
            StateChange::Approve => Self::Approved,
            StateChange::Return => Self::Returned,
            StateChange::Reject => Self::Rejected,
        }
    }
}

impl From<NewStatus> for StateChange {
    fn from(status: NewStatus) -> Self {
        match status {
            NewStatus::PendingReview => Self::Submit,
            NewStatus::Approved => Self::Approve,
            NewStatus::Returned => Self::Return,
            NewStatus::Rejected => Self::Reject,
        }
    }
}

/// The body of a decision.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Decision {
    status: NewStatus,
    comment: Option<String>,
    /// The digest of the contract that the person read.
    digest: Option<String>,
    /// Answers by the number of their open question, from 1.
    #[serde(default)]
    answers: BTreeMap<usize, Resolution>,
}

/// A spec after a decision.
#[derive(Serialize, JsonSchema)]
pub(super) struct DecisionReply {
    #[serde(flatten)]
    changed: StateChanged,
    status: SpecState,
    /// The run that was waiting for the decision.
    run: Option<RunId>,
    /// The page to go to next.
    page: Option<String>,
    message: &'static str,
}

pub(super) fn view(context: &Context<'_>) -> Reply<SpecPage> {
    let in_run = find_in_run(context)?;
    let run = in_run.as_ref().map(|it| context.read_run(it.journal.clone())).transpose()?;
    let questions = in_run.as_ref().and_then(|it| it.open_questions.clone());
    let project = in_run.as_ref().map_or(&context.project, |it| &it.worktree);
    let target = Target { spec: &context.name, ..Target::default() };
    let spec = approval::show(project, target)?;
    let log = approval::log(project, target)?;
    let signers = decide::signers(project)?;
    let slug = &spec.overview.spec;

    let takes_decisions = run.as_ref().is_none_or(|run| questions.is_some() && !run.is_driven);
    let offered = if takes_decisions { spec.offered } else { &[] };
    let lacks_key =
        !signers.approvers.is_empty() && !signers.has_key && context.app.options.key.is_none();
    let digest = spec.overview.digest.as_str();
    let commands = offered.iter().filter_map(|it| signing_command(*it, &context.name, digest, ""));
    let branch = BranchVerdict::read(project)?;
    Ok(SpecPage {
        page: page_path("specs", &context.name),
        trace: trace::trace_spec(project, target.spec, &branch)?,
        branch,
        versions: log.versions,
        moves: offered.iter().copied().map(NewStatus::from).collect(),
        is_awaited: questions.is_some(),
        open_questions: questions.unwrap_or_default(),
        run: run.as_ref().map(RunRow::from),
        runs: run_rows(&context.runs(), |goal| goal.spec() == Some(slug)),
        commands: lacks_key.then(|| commands.collect()),
        signers: signers.approvers,
        spec,
    })
}

pub(super) fn decide(context: &Context<'_>, decision: Decision) -> Reply<DecisionReply> {
    let Decision { status, comment, digest, answers } = decision;
    let change = StateChange::from(status);
    let in_run = find_in_run(context)?;
    let project = in_run.as_ref().map_or(&context.project, |it| &it.worktree);
    let questions = in_run.as_ref().map_or(Ok(&[][..]), SpecInRun::require_waiting)?;
    let why = decision_comment(change, &comment.unwrap_or_default(), questions, &answers)?;
    let key = context.app.options.key.as_deref().filter(|_| change != StateChange::Submit);
    let target = Target { spec: &context.name, digest: digest.as_deref(), branch: None };
    let options = DecisionOptions { reason: &why, key };
    let changed = approval::decide(project, target, change, options).map_err(|error| {
        let mut error = HttpError::from(error);
        if decide::signers(project).is_ok_and(|it| !it.approvers.is_empty()) {
            error.command = signing_command(change, target.spec, target.digest.unwrap_or(""), &why);
        }
        error
    })?;
    if let Some(SpecInRun { journal, .. }) = &in_run {
        context.app.background.resume(&context.project, journal)?;
    }
    let run = in_run.map(|it| it.journal.id);
    let message = match run {
        _ if changed.written.files.is_empty() => "That was on record already.",
        Some(_) => "Recorded. The run has been told.",
        None => "Recorded. Commit it: a merge is judged only by what is committed.",
    };
    let page =
        run.as_ref().filter(|_| status == NewStatus::Approved).map(|id| page_path("runs", id));
    Ok(DecisionReply { status: changed.overview.state, changed, run, page, message })
}

/// The spec that the path names, if it is in a run's worktree. A 404 if it is nowhere.
fn find_in_run(context: &Context<'_>) -> Reply<Option<SpecInRun>> {
    let in_run = SpecInRun::find(&context.project, &context.name);
    match &in_run {
        Some(in_run) => in_run.require_drafted(&context.name)?,
        None => _ = bundle::find(&context.project, &context.name).map_err(HttpError::bad_path)?,
    }
    Ok(in_run)
}

/// The command that makes the same decision in a terminal, signed. `None` if it is never signed.
fn signing_command(change: StateChange, spec: &str, digest: &str, comment: &str) -> Option<String> {
    let (verb, comment) = match change {
        StateChange::Submit => return None,
        StateChange::Approve => ("approve", comment),
        StateChange::Return => ("return", if comment.is_empty() { "TEXT" } else { comment }),
        StateChange::Reject => ("reject", comment),
    };
    let mut words = vec!["accord", "spec", verb, spec, "--key", "FILE"];
    let flags = [["--digest", digest.get(..16).unwrap_or(digest)], ["--comment", comment]];
    words.extend(flags.into_iter().filter(|[_, value]| !value.is_empty()).flatten());
    shlex::try_join(words).ok()
}
