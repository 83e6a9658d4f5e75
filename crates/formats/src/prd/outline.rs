//! Everything that a PRD asks for.

use super::collect::Collector;
use super::testable::is_step;
use super::{Basis, Requirement, files, node, tools};
use crate::RepoPath;
use crate::markdown::Markdown;

/// The parts of a PRD that a spec is generated from.
#[derive(Debug, Default)]
pub struct Outline {
    /// The part that the criteria come from. `None` if there are none.
    pub basis: Option<Basis>,
    /// What the work is for.
    pub goals: Vec<String>,
    /// What must be true once it is done. No two have the same wording.
    pub criteria: Vec<Requirement>,
    /// The to-dos that say what work to do, and not what must be true afterwards.
    pub steps: Vec<Requirement>,
    /// The files that the work is expected to touch.
    pub files: Vec<RepoPath>,
    /// What the PRD rules out.
    pub non_goals: Vec<String>,
}

impl Outline {
    pub(super) fn read(markdown: &Markdown, folder: &RepoPath) -> Self {
        let nodes = node::read(markdown);
        let collector = Collector::of(&nodes);
        let goals = collector.goals();
        let non_goals = collector.non_goals();
        let (basis, mut criteria) = match tools::read(markdown) {
            none if none.is_empty() => collector.criteria(),
            found => (Some(Basis::Requirements), found),
        };
        let is_step = |it: &mut Requirement| {
            basis == Some(Basis::Todos) && it.scenarios.is_empty() && is_step(&it.text)
        };
        let steps = criteria.extract_if(.., is_step).collect();
        let basis = basis.filter(|_| !criteria.is_empty());
        Self { basis, goals, criteria, steps, files: files::read(&nodes, folder), non_goals }
    }
}
