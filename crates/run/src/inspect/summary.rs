//! A run as programs see it. The names and the order of the fields are a contract with users.

use std::fmt;

use accord_engine::{Choice, CoverageRow, RunId, State, Status, Step, Wait};
use accord_formats::Slug;
use schemars::JsonSchema;
use serde::Serialize;

use crate::local::Journal;

/// A run's status, including what only this machine can know.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// It has work to do and no process is doing it. `accord resume` continues it.
    Interrupted,
    /// The status that its journal gives.
    #[serde(untagged)]
    Recorded(Status),
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Interrupted => f.pad("interrupted"),
            Self::Recorded(status) => status.fmt(f),
        }
    }
}

/// How far a run is, what it waits for, and what it has cost.
#[derive(Serialize, JsonSchema)]
pub struct RunSummary {
    /// The run's ID.
    pub run: RunId,
    /// Whether it works, waits or has ended.
    pub status: RunStatus,
    /// How many rounds the builder has begun.
    iterations: u32,
    /// The step that is running, or is next.
    step: Step,
    /// The folder in which the agents work.
    worktree: String,
    /// The branch of that worktree.
    branch: String,
    /// Null for a run from a goal file.
    spec: Option<Slug>,
    /// The spec's criteria, as the gate last saw them.
    #[serde(rename = "acceptanceCoverage")]
    acceptance_coverage: Vec<CoverageRow>,
    /// A line for each criterion that rests only on an agent's word.
    unproven: Vec<String>,
    /// A line for each review item that an approval would close.
    open_items: Vec<String>,
    /// Where a run that did not succeed has stopped.
    failed_step: Option<String>,
    /// Why it waits or has ended, in words.
    pub reason: Option<String>,
    /// What it needs from a person.
    pub waiting_for: Option<Wait>,
    /// What a person can answer, the usual answer first.
    pub choices: Vec<ChoiceSummary>,
    /// What the run assumed because it could not ask.
    assumptions: Vec<String>,
    /// Null if no agent reported a cost.
    cost_usd: Option<f64>,
    /// Whether some call reported no cost, so that `cost_usd` is a lower bound.
    cost_is_partial: bool,
    /// Null if no agent reported its tokens.
    tokens: Option<u64>,
    /// How long its steps took.
    millis: u64,
    /// The address of its pull request.
    pr: Option<String>,
}

/// One answer that a waiting run accepts.
#[derive(Serialize, JsonSchema)]
pub struct ChoiceSummary {
    /// Its name.
    choice: &'static str,
    /// The command that gives it.
    pub command: String,
    /// What it does, in a few words.
    effect: &'static str,
    /// Whether an agent will read a comment that comes with it.
    passes_comment_on: bool,
}

impl RunSummary {
    /// The summary of the run of `journal`, which is in `state`.
    pub fn new(journal: &Journal, state: &State) -> Self {
        let choice = |choice: &Choice| ChoiceSummary {
            choice: choice.name(),
            command: state.command_for(choice),
            effect: state.effect_of(choice),
            passes_comment_on: state.passes_comment_on(choice),
        };
        let checks = state.work.checks.clone().unwrap_or_default();
        let usage = state.budget.spent().usage;
        Self {
            run: state.start.run.clone(),
            status: RunStatus::Recorded(state.status()),
            iterations: state.progress.iteration,
            step: state.progress.step,
            worktree: journal.worktree().display().to_string(),
            branch: state.start.branch.clone(),
            spec: state.start.goal.spec().cloned(),
            acceptance_coverage: checks.coverage,
            unproven: checks.unproven,
            open_items: if state.has_ended() { Vec::new() } else { checks.open_items },
            failed_step: state.failed_step(),
            reason: state.reason(),
            waiting_for: state.progress.wait.clone(),
            choices: state.choices().iter().map(choice).collect(),
            assumptions: state.instructions.assumptions.clone(),
            cost_usd: usage.cost_usd,
            cost_is_partial: state.budget.spent().lacks_cost,
            tokens: usage.tokens,
            millis: usage.millis,
            pr: state.delivery.pr_url.clone(),
        }
    }
}
