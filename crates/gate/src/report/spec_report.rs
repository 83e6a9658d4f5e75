//! What the report says of each spec and criterion.

use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Phase, Strength};
use accord_formats::{CriterionId, RepoPath, Slug, TaskId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::records::SpecState;

/// A spec that was judged.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SpecReport {
    /// The spec's name.
    pub spec: Slug,
    /// Its file.
    pub path: RepoPath,
    /// Its title.
    pub title: Option<String>,
    /// The task that it delivers.
    pub task: Option<TaskId>,
    /// Whether it is approved.
    pub state: SpecState,
    /// Whether it is `rejected` only in that a person has sent it back for rework.
    pub returned: bool,
    /// The comments of its approvals, which bind all later work on it.
    pub rules: Vec<String>,
    /// How many criteria it has, without those that are superseded.
    pub criteria: usize,
    /// How many of those are covered.
    pub covered: usize,
    /// How many criteria a later spec has replaced.
    pub superseded: usize,
    /// Whether the protected branch has these very criteria and statuses.
    pub landed: bool,
    /// The lowest phase that has an uncovered criterion.
    pub phase: Option<Phase>,
    /// Whether the document itself has errors, apart from its coverage.
    pub malformed: bool,
    /// Whether its PRD, or the plan that it was imported from, has come to ask for something else.
    pub stale: bool,
}

impl SpecReport {
    /// Whether work on it is left.
    pub fn is_open(&self) -> bool {
        self.malformed || self.stale || self.covered < self.criteria
    }
}

/// A criterion, and whether it is covered.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Coverage {
    /// The name of its spec.
    pub spec: Slug,
    /// Its ID within that spec.
    pub id: CriterionId,
    /// What it asks for.
    pub requirement: String,
    /// Its status, unless the cell holds an unknown word.
    pub status: Option<CriterionStatus>,
    /// Whether it is done and all its evidence counts, or a person has waived it.
    pub covered: bool,
    /// What it cites.
    pub evidence: Vec<Evidence>,
    /// The phase that delivers it.
    pub phase: Option<Phase>,
    /// Whether it is finished on the protected branch.
    pub landed: bool,
    /// The spec that replaces it. It is then neither covered nor due.
    pub superseded_by: Option<Slug>,
    /// Whether its evidence notices a wrong version of the change. Null if that has not been tried,
    /// as for a criterion that has landed.
    pub strength: Option<Strength>,
    /// Why no test result could cover it. Continues "AC-001 …".
    #[serde(skip)]
    pub evidence_problem: Option<String>,
}

impl Coverage {
    /// The entry for a criterion that is neither covered, landed nor superseded.
    pub(crate) fn new(spec: &Slug, criterion: &Criterion) -> Self {
        Self {
            spec: spec.clone(),
            id: criterion.id,
            requirement: criterion.requirement.clone(),
            status: criterion.status,
            covered: false,
            evidence: criterion.evidence.clone(),
            phase: criterion.phase,
            landed: false,
            superseded_by: None,
            strength: None,
            evidence_problem: None,
        }
    }

    /// Whether work on it is left.
    pub fn is_open(&self) -> bool {
        !self.covered && self.superseded_by.is_none()
    }
}
