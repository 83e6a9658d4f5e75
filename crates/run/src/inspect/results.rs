//! The public JSON of the commands that work with runs. Most of it extends [`RunSummary`].

use accord_engine::{RunId, Status};
use accord_project::inspect::status;
use accord_project::results::Either;
use accord_project::{Project, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::log::RunLog;
use super::snapshot::{RunSnapshot, UnreadableRun};
use super::summary::RunSummary;
use crate::{Applied, Journal, PullRequest, TimelineEntry};

/// The result of `status`.
#[derive(Serialize, JsonSchema)]
pub struct StatusOutput {
    /// The open work in the work tree.
    #[serde(flatten)]
    pub work: status::Status,
    /// The runs that wait for a person, the oldest first.
    pub runs: Vec<RunSummary>,
}

impl StatusOutput {
    /// Reads the status, as [`status::read`] does, and the runs.
    pub fn read(project: &Project, all: bool, paths: &[std::path::PathBuf]) -> Result<Self> {
        let work = status::read(project, all, paths)?;
        let if_waiting = |journal: &Journal| {
            let state = journal.state().ok().filter(|state| !state.choices().is_empty())?;
            Some(RunSummary::new(journal, &state))
        };
        Ok(Self { work, runs: Journal::all(project).iter().filter_map(if_waiting).collect() })
    }
}

/// The result of a command that starts or continues a run.
#[derive(Serialize, JsonSchema)]
pub struct DriveOutput {
    /// Where the run has stopped.
    #[serde(flatten)]
    pub summary: RunSummary,
    /// The pull request that waits for approval, or null. Absent if the run was not continued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<Option<PullRequest>>,
}

/// The result of `edit`.
#[derive(Serialize, JsonSchema)]
pub struct EditOutput {
    /// The run after the edit.
    #[serde(flatten)]
    pub summary: RunSummary,
    /// False if the document was left as it was.
    pub edited: bool,
}

/// The result of `apply`.
#[derive(Serialize, JsonSchema)]
pub struct ApplyOutput<'a> {
    /// What was applied.
    #[serde(flatten)]
    pub applied: &'a Applied,
    /// The run's status.
    pub status: Status,
}

/// The result of `log`.
#[derive(Serialize, JsonSchema)]
pub struct LogOutput<'a> {
    #[serde(flatten)]
    summary: RunSummary,
    /// What has happened, the oldest first.
    trace: &'a [TimelineEntry],
    /// The last run before this one with the same spec or goal file.
    previous: Option<RunSummary>,
}

impl<'a> From<&'a RunLog> for LogOutput<'a> {
    fn from(log: &'a RunLog) -> Self {
        let previous = log.previous.as_ref().map(RunSnapshot::summary);
        Self { summary: log.run.summary(), trace: &log.entries, previous }
    }
}

/// The result of `runs`.
#[derive(Serialize, JsonSchema)]
pub struct RunListOutput {
    /// Every run, the oldest first.
    runs: Vec<Either<RunSummary, UnreadableSummary>>,
}

/// A run whose journal cannot be read.
#[derive(Serialize, JsonSchema)]
struct UnreadableSummary {
    run: RunId,
    #[schemars(extend("const" = "unreadable"))]
    status: &'static str,
    /// Why the journal cannot be read.
    reason: String,
}

impl RunListOutput {
    /// Summarizes what [`RunSnapshot::all`] has read.
    pub fn new(runs: &[Result<RunSnapshot, UnreadableRun>]) -> Self {
        let summary = |run: &Result<RunSnapshot, UnreadableRun>| match run {
            Ok(run) => Either::First(run.summary()),
            Err(UnreadableRun { id, error }) => Either::Second(UnreadableSummary {
                run: id.clone(),
                status: "unreadable",
                reason: error.message.clone(),
            }),
        };
        Self { runs: runs.iter().map(summary).collect() }
    }
}
