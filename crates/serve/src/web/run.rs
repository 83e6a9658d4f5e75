//! A run's page.

use accord_formats::Digest;
use accord_gate::{Layout, ReviewItemStatus};
use accord_project::author::review::{self, ScanScope};
use accord_project::inspect::launch::{self, Launch};
use accord_project::results::ErrorDetail;
use accord_run::PullRequest;
use accord_run::engine::{Checks, Review, Status, Wait};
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
    max_iterations: u32,
    autonomous: bool,
    /// Whether an agent has read from the web.
    read_web: bool,
    seconds: u64,
    switches: Switches,
    /// The answers, notes and comments that every later step must follow.
    rules: Vec<String>,
    plan: String,
    /// The builder's last reply.
    reply: String,
    review: Option<Review>,
    checks: Option<Checks>,
    skipped_checks: Vec<String>,
    /// Why the code cannot be approved as it is.
    obstacles: Vec<String>,
    /// The REVIEW comments in its worktree. Null while an agent works there.
    reviews: Option<Vec<ReviewItemStatus>>,
    /// How to start the program, while the code waits for approval.
    try_it: Option<Launch>,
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
    let is_deliverable = state.status() == Status::Success && !run.is_driven;
    let shows_pr = matches!(wait, Some(Wait::PublishApproval { .. })) || is_deliverable;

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
        max_iterations: state.progress.max_iterations,
        autonomous: start.settings.autonomous,
        read_web: state.budget.spent().usage.read_web,
        seconds: state.budget.spent().usage.millis / 1000,
        switches: Switches {
            ask_on_failure: state.instructions.asks_on_failure,
            stop_after_step: state.instructions.stops_after_step,
        },
        rules: state.instructions.rules.clone(),
        plan: state.work.plan.clone(),
        reply: state.work.reply.clone(),
        review: state.work.review.clone(),
        checks: state.work.checks.clone(),
        skipped_checks: state.instructions.skipped_checks.clone(),
        obstacles: run.obstacles(),
        reviews: worktree.and_then(|work| review::scan(&work, &ScanScope::default()).ok()),
        try_it,
        pull_request: shows_pr.then(|| accord_run::pull_request(project, journal).ok()).flatten(),
        driver_error: background::last_error(project, &journal.id),
        costs: costs::by_iteration(&entries),
        timeline: timeline::items(&entries, &redoable),
        base: start.base.clone(),
        commit: state.commit.clone(),
        diff: diff::files(&accord_run::diff(journal)?, &Layout::new([settings.paths])),
    })
}
