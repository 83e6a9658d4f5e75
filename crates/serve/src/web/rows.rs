//! A spec, a task or a run as one row of a list, with the link to its page.

use std::collections::HashMap;

use accord_formats::{one_line, shortened};
use accord_gate::{SpecReport, TaskReport};
use accord_project::inspect::branch::Blockers;
use accord_project::inspect::status;
use accord_project::inspect::task::{TaskProgress, TaskState};
use accord_run::engine::{Goal, RunId, State, Status};
use accord_run::inspect::{RunSnapshot, RunStatus, UnreadableRun};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Serialize;

use super::costs;

/// The path of a page. `kind` is `tasks`, `specs` or `runs`.
pub(super) fn page_path(kind: &str, name: impl ToString) -> String {
    format!("/{kind}/{}", path_segment(&name.to_string()))
}

/// `name` as one part of an address.
pub(super) fn path_segment(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(name, ESCAPED).to_string()
}

/// A spec in a list.
#[derive(Serialize, JsonSchema)]
pub(super) struct SpecRow {
    #[serde(flatten)]
    pub(super) report: SpecReport,
    pub(super) page: String,
    /// Whether it has an error that keeps the branch from being merged.
    pub(super) blocks: bool,
    /// Whether it has landed, and nothing is left to do.
    pub(super) finished: bool,
    /// The run in whose worktree the spec waits for a decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) run: Option<RunId>,
}

impl SpecRow {
    /// A row for each spec. Those that share a name are linked by their path.
    pub(super) fn list(specs: Vec<SpecReport>, blockers: &Blockers<'_>) -> Vec<Self> {
        let mut namesakes = HashMap::<String, usize>::new();
        specs
            .iter()
            .for_each(|it| *namesakes.entry(it.spec.as_str().to_lowercase()).or_default() += 1);
        let row = |report: SpecReport| {
            let is_unique = namesakes.get(&report.spec.as_str().to_lowercase()) == Some(&1);
            let name = if is_unique { report.spec.as_str() } else { report.path.as_str() };
            let blocks = blockers.has_spec(&report);
            let finished = !blocks && report.landed && !status::is_open(&report, false);
            Self { page: page_path("specs", name), blocks, finished, run: None, report }
        };
        specs.into_iter().map(row).collect()
    }
}

/// A task in a list.
#[derive(Serialize, JsonSchema)]
pub(super) struct TaskRow {
    #[serde(flatten)]
    report: TaskReport,
    page: String,
    #[serde(flatten)]
    progress: TaskProgress,
    /// Whether it or one of its specs has an error that keeps the branch from being merged.
    pub(super) blocks: bool,
    /// Whether nothing is left to do.
    pub(super) finished: bool,
}

impl TaskRow {
    pub(super) fn new(report: TaskReport, blockers: &Blockers<'_>) -> Self {
        let blocks = blockers.has_task(&report.task);
        let progress = TaskProgress::from(&report).blocked_if(blocks);
        let finished = matches!(progress.state, TaskState::Pass | TaskState::ConditionalPass);
        Self { page: page_path("tasks", &report.task), progress, blocks, finished, report }
    }
}

/// A run in a list.
#[derive(Serialize, JsonSchema)]
pub(super) struct RunRow {
    run: RunId,
    pub(super) page: String,
    /// The status that its journal gives.
    status: Status,
    /// Its status right now, which is `running` exactly while a process works on it.
    #[serde(rename = "standing")]
    pub(super) live_status: RunStatus,
    iterations: u32,
    #[serde(flatten)]
    pub(super) progress: RunProgress,
}

/// What a run has cost and achieved.
#[derive(Serialize, JsonSchema)]
pub(super) struct RunProgress {
    /// The cost in words.
    cost: String,
    /// How many criteria its spec has.
    criteria: usize,
    /// How many of them are covered.
    covered: usize,
    ended: bool,
    applied: bool,
}

impl From<&RunSnapshot> for RunRow {
    fn from(run: &RunSnapshot) -> Self {
        let state = &run.state;
        let criteria = state.work.checks.as_ref().map_or(0, |checks| checks.coverage.len());
        let uncovered = state.work.checks.as_ref().map_or(0, |checks| checks.uncovered().len());
        Self {
            run: run.journal.id.clone(),
            page: page_path("runs", &run.journal.id),
            status: state.status(),
            live_status: match run.is_driven {
                true => RunStatus::Recorded(Status::Running),
                false => run.status(),
            },
            iterations: state.progress.iteration,
            progress: RunProgress {
                cost: costs::in_words(state.budget.spent()),
                criteria,
                covered: criteria - uncovered,
                ended: state.has_ended(),
                applied: state.delivery.is_applied,
            },
        }
    }
}

/// The rows of those `runs` that can be read and whose goal `is_wanted`.
pub(super) fn run_rows(
    runs: &[Result<RunSnapshot, UnreadableRun>],
    is_wanted: impl Fn(&Goal) -> bool,
) -> Vec<RunRow> {
    runs.iter().flatten().filter(|run| is_wanted(&run.state.start.goal)).map(RunRow::from).collect()
}

/// What the run is about, in a few words.
pub(super) fn run_title(state: &State) -> String {
    match &state.start.goal {
        Goal::File(file) => shortened(&one_line(&file.goal), 90),
        Goal::Task { spec, .. } | Goal::Spec { spec } => spec.as_str().replace('-', " "),
    }
}
