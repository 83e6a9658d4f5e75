//! A run's page.

use accord_formats::Digest;
use accord_gate::ReviewItemStatus;
use accord_project::Project;
use accord_project::author::review::{self, ScanScope};
use accord_project::inspect::branch::BranchVerdict;
use accord_project::inspect::launch::{self, Launch};
use accord_project::inspect::trace::{self, TraceRow};
use accord_project::results::ErrorDetail;
use accord_run::PullRequest;
use accord_run::engine::{Checks, Review, Wait};
use accord_run::inspect::{RunStatus, RunSummary};
use schemars::JsonSchema;
use serde::Serialize;

use super::app::Context;
use super::background;
use super::costs::{self, RoundCost};
use super::diff::{self, FileDiff};
use super::reply::Reply;
use super::rows::{RunProgress, RunRow, page_path, run_title};
use super::timeline::{self, TimelineItem};

/// Everything about one run.
#[derive(Serialize, JsonSchema)]
pub(super) struct RunPage {
    #[serde(flatten)]
    summary: RunSummary,
    page: String,
    /// Its status right now, which is `running` exactly while a process works on it.
    #[serde(rename = "standing")]
    live_status: RunStatus,
    #[serde(flatten)]
    progress: RunProgress,
    title: String,
    /// The goal of a run from a goal file.
    goal: Option<String>,
    spec_page: Option<String>,
    /// Send it with an action, to have that refused if the run has moved on.
    digest: Digest,
    /// Whether a process works on it.
    is_driven: bool,
    /// Whether that process has been told to stop.
    is_stopping: bool,
    max_iterations: u32,
    autonomous: bool,
    /// Whether an agent has read from the web.
    read_web: bool,
    seconds: u64,
    switches: Switches,
    /// Whether its settings hold the switch `ask-on-failure` on.
    always_asks: bool,
    /// The answers, notes and comments that every later step must follow.
    rules: Vec<String>,
    /// The notes among them that no agent has read yet.
    unread_notes: Vec<String>,
    plan: String,
    /// The builder's last reply.
    reply: String,
    review: Option<Review>,
    checks: Option<Checks>,
    /// Whether the last checks leave nothing in the way of an approval. Null if none hold.
    checks_pass: Option<bool>,
    skipped_checks: Vec<String>,
    /// Why the code cannot be approved as it is.
    obstacles: Vec<String>,
    /// The REVIEW comments in its worktree. Null while an agent works there.
    reviews: Option<Vec<ReviewItemStatus>>,
    /// The spec's criteria with their tests, while the code waits for approval.
    traced: Vec<TraceRow>,
    /// How to start the program, while the code waits for approval.
    try_it: Option<Launch>,
    /// Null unless it has an approved result that can be applied now.
    delivery: Option<Deliverable>,
    /// The branch that last got a result of this run, which may be one from before a redo.
    applied_to: Option<String>,
    /// Whether `reject` gives up only the pull request.
    rejects_only_pr: bool,
    /// The pull request that it would open.
    pull_request: Option<PullRequest>,
    /// The error with which its last background process ended.
    driver_error: Option<ErrorDetail>,
    costs: Vec<RoundCost>,
    timeline: Vec<TimelineItem>,
    /// The commit that it started from.
    base: String,
    /// Its latest commit.
    commit: String,
    diff: Vec<FileDiff>,
}

/// What applying a run's result would do.
#[derive(Serialize, JsonSchema)]
struct Deliverable {
    /// The branch that is checked out, and would get the result.
    branch: Option<String>,
    /// The files that were edited in the worktree after the approval, and are not delivered.
    edits_left_out: Vec<String>,
}

/// When a run stops for a person, besides its approvals.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
struct Switches {
    ask_on_failure: bool,
    stop_after_step: bool,
}

pub(super) fn view(context: &Context<'_>) -> Reply<RunPage> {
    let project = &context.project;
    let run = context.find_run()?;
    let journal = &run.journal;
    let state = &run.state;
    let start = &state.start;
    let settings = project.settings()?;
    let entries = accord_run::timeline(journal)?;
    let redoable = if run.is_driven { Vec::new() } else { state.redoable() };
    let wait = run.open_wait();

    // The worktree is left alone while an agent works in it.
    let worktree =
        (!run.is_driven).then(|| project.open_run_worktree(journal.worktree()).ok()).flatten();
    let under_review = worktree.as_ref().filter(|_| wait == Some(&Wait::CodeApproval));
    let try_it = under_review.map(|work| launch::find(settings.try_it, work)).transpose()?;
    let traced =
        under_review.zip(start.goal.spec()).map(|(work, spec)| trace_criteria(work, spec.as_str()));
    let is_deliverable = state.is_deliverable() && !run.is_driven;
    let delivery = is_deliverable.then(|| Deliverable {
        branch: accord_run::branch_to_apply_to(project, state).ok(),
        edits_left_out: run.edits_left_out(),
    });

    let RunRow { page, live_status, progress, .. } = RunRow::from(&run);
    let mut summary = RunSummary::new(journal, state);
    summary.waiting_for = wait.cloned();
    Ok(RunPage {
        summary,
        page,
        live_status,
        progress,
        title: run_title(state),
        goal: start.goal.file().map(|file| file.goal.clone()),
        spec_page: start.goal.spec().map(|spec| page_path("specs", spec)),
        digest: run.digest(),
        is_driven: run.is_driven,
        is_stopping: run.is_driven && state.is_stopping(),
        max_iterations: state.progress.max_iterations,
        autonomous: start.settings.autonomous,
        read_web: state.budget.spent().usage.read_web,
        seconds: state.budget.spent().usage.millis / 1000,
        switches: Switches {
            ask_on_failure: state.asks_on_failure(),
            stop_after_step: state.instructions.stops_after_step,
        },
        always_asks: start.settings.always_asks(),
        rules: state.instructions.rules.clone(),
        unread_notes: state.instructions.unread_notes.clone(),
        plan: state.work.plan.clone(),
        reply: state.work.reply.clone(),
        review: state.work.review.clone(),
        checks: state.work.checks.clone(),
        checks_pass: state.work.checks.as_ref().map(Checks::is_green),
        skipped_checks: state.instructions.skipped_checks.clone(),
        obstacles: run.obstacles(),
        reviews: worktree.and_then(|work| review::scan(&work, &ScanScope::default()).ok()),
        traced: traced.unwrap_or_default(),
        try_it,
        delivery,
        applied_to: state.delivery.applied_to.clone(),
        rejects_only_pr: state.rejects_only_pr(),
        pull_request: is_deliverable
            .then(|| accord_run::pull_request(project, journal).ok())
            .flatten(),
        driver_error: background::last_error(project, &journal.id),
        costs: costs::by_iteration(&entries),
        timeline: timeline::items(&entries, &redoable),
        base: start.base.clone(),
        commit: state.commit.clone(),
        diff: diff::preview(context, journal)?,
    })
}

/// Empty if an edit in the worktree has broken the spec. The page must still open, and an approval
/// checks that edit.
fn trace_criteria(worktree: &Project, spec: &str) -> Vec<TraceRow> {
    let trace = BranchVerdict::read(worktree).and_then(|it| trace::trace_spec(worktree, spec, &it));
    trace.map(|trace| trace.rows).unwrap_or_default()
}
