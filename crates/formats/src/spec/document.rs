//! The parsed form of a spec.

use super::criteria::Table;
use super::provenance::Provenance;
use super::sections::List;
use super::{Criterion, Route, Scenario};
use crate::{CriterionId, CriterionRef, Digest, Problem, RepoPath, Span, TaskId};

/// A parsed spec. If it has a fatal problem, the other fields may be incomplete.
#[derive(Debug, Default)]
pub struct Spec {
    /// The first heading, without a leading `Spec:`.
    pub title: Option<String>,
    /// The task that the spec belongs to.
    pub task: Option<TaskId>,
    /// The line of the `task` key.
    pub task_span: Span,
    /// The PRD that the spec was generated from.
    pub prd: Option<RepoPath>,
    /// The line of the `prd` key, or else the first line.
    pub prd_span: Span,
    /// The digest that the PRD had when the spec was generated.
    pub prd_digest: Option<Digest>,
    /// The commit that the spec was written against, as typed. It is checked only when the spec is
    /// approved or run.
    pub base_sha: Option<String>,
    /// The criteria of other specs that this one replaces, sorted.
    pub supersedes: Vec<CriterionRef>,
    /// The line of the `supersedes` key.
    pub supersedes_span: Span,
    /// The rows of the Acceptance Contract that could be read, in order.
    pub criteria: Vec<Criterion>,
    /// The Gherkin scenarios, in order.
    pub scenarios: Vec<Scenario>,
    /// The index of each row in `criteria`, sorted by ID.
    pub(super) rows_by_id: Vec<(CriterionId, usize)>,
    /// The index of each scenario in `scenarios`, once for each of its criteria, sorted by ID.
    pub(super) scenarios_by_id: Vec<(CriterionId, usize)>,
    /// The files, folders and globs that the work is expected to touch.
    pub files: Vec<RepoPath>,
    /// The heading of the file list.
    pub files_span: Span,
    /// What the spec rules out.
    pub non_goals: Vec<String>,
    /// The lines under "Stage routing".
    pub routing: Vec<Route>,
    /// What is wrong with the spec, in the order of its text.
    pub problems: Vec<Problem>,
    /// What the spec took from its PRD, and the comment that records it.
    pub(super) provenance: Option<(Provenance, Span)>,
    /// The last table of the Acceptance Contract, to which new rows are added.
    pub(super) table: Option<Table>,
    pub(super) file_list: List,
    pub(super) non_goal_list: List,
}

impl Spec {
    /// Whether a problem is so serious that the other fields cannot be trusted.
    pub fn is_malformed(&self) -> bool {
        self.problems.iter().any(Problem::is_fatal)
    }

    /// The highest ID that it has, or remembers having had.
    pub(super) fn last_id(&self) -> CriterionId {
        let generated = self
            .provenance
            .iter()
            .flat_map(|(it, _)| it.criteria.keys().copied().chain([CriterionId(it.last)]));
        self.criteria.iter().map(|row| row.id).chain(generated).max().unwrap_or(CriterionId(0))
    }

    /// The row with this ID.
    pub fn criterion(&self, id: CriterionId) -> Option<&Criterion> {
        self.criteria.get(indexes_of(&self.rows_by_id, id).next()?)
    }

    /// Whether `row` says that behaviour stays as it is: it or one of its scenarios has `@guard`.
    pub fn is_guard(&self, row: &Criterion) -> bool {
        row.without_tag() != row.requirement || self.scenarios_of(row.id).any(|it| it.is_guard)
    }

    /// The scenarios of the criterion `id`, in order.
    pub fn scenarios_of(&self, id: CriterionId) -> impl Iterator<Item = &Scenario> {
        indexes_of(&self.scenarios_by_id, id).filter_map(|index| self.scenarios.get(index))
    }
}

/// The indexes that a sorted table has for `id`.
fn indexes_of(by_id: &[(CriterionId, usize)], id: CriterionId) -> impl Iterator<Item = usize> {
    let first = by_id.partition_point(|(other, _)| *other < id);
    by_id.iter().skip(first).take_while(move |(other, _)| *other == id).map(|(_, index)| *index)
}
