//! Everything that a PRD asks for.

use super::collect::Collector;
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
        let (basis, criteria) = match tools::read(markdown) {
            none if none.is_empty() => collector.criteria(),
            found => (Some(Basis::Requirements), found),
        };
        Self { basis, goals, criteria, files: files::read(&nodes, folder), non_goals }
    }
}
