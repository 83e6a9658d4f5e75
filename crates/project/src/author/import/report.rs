//! What `import` did with each plan.

use accord_formats::prd::Basis;
use accord_formats::{RepoPath, Slug, TaskId};
use serde::Serialize;

use crate::author::generate::{Changes, LeftOut, UntestableCriterion};
use crate::{Error, Warning};

/// What `import` did, or would do.
#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Report {
    /// The plans that were imported, or were up to date.
    pub imported: Vec<Imported>,
    /// The plans that could not be imported.
    pub failed: Vec<Failed>,
    /// The plans that were left out because no to-do is open.
    pub finished: Vec<String>,
    /// Whether nothing was written.
    pub dry_run: bool,
    /// What the gate is going to ask for.
    #[serde(skip)]
    pub gate: accord_formats::config::Gate,
    /// What the user should look at.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// The documents of one imported plan, or of some imported tests.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Imported {
    /// The plan's path.
    pub source: String,
    /// The spec's slug.
    pub slug: Slug,
    /// The PRD's file. Null for imported tests.
    pub prd: Option<RepoPath>,
    /// The spec's file. `None` if the spec of an earlier import is gone.
    pub spec: Option<RepoPath>,
    /// How many to-dos the plan has.
    pub tasks: usize,
    /// How many criteria were taken from it.
    pub criteria: usize,
    /// The to-dos that are steps of the work. They stay in the PRD, and are no criteria.
    pub steps: Vec<String>,
    /// The criteria that probably no test could show.
    pub untestable: Vec<UntestableCriterion>,
    /// The part of the plan that they were taken from.
    pub basis: Option<Basis>,
    /// The task that the PRD names.
    pub task: Option<TaskId>,
    /// Whether the documents are new, updated or unchanged.
    pub outcome: Outcome,
    /// What was written, or would be.
    pub files: Vec<RepoPath>,
    /// What importing again did to the spec's rows.
    #[serde(flatten)]
    pub changes: Changes,
    /// The lines of the plan that look like requirements and are in no criterion.
    pub left_out: Vec<LeftOut>,
    /// Once an agent has filled in the spec, how it differs from the PRD.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<Vec<accord_gate::Finding>>,
}

/// What importing did to a plan's documents.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// They are new.
    Created,
    /// The PRD, the spec or the wishes were updated to match the plan.
    Updated,
    /// They were up to date.
    Unchanged,
}

/// A plan that could not be imported.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Failed {
    /// The plan's path.
    pub source: String,
    /// What went wrong.
    pub message: String,
    /// What the user can do next.
    pub help: String,
}

impl Report {
    pub(super) fn fail(&mut self, source: String, error: Error) {
        self.failed.push(Failed::of(source, error));
    }
}

impl Failed {
    /// The entry for `error`, with its findings added to the message.
    pub fn of(source: String, error: Error) -> Self {
        let causes = error.findings.iter().map(|finding| format!("; {}", finding.message));
        Self { source, message: error.message + &causes.collect::<String>(), help: error.help }
    }
}
