//! What a rule is given.

use accord_formats::RepoPath;
use accord_formats::config::CONFIG_FILE;

use super::specs::JudgedSpec;
use crate::documents::{SpecSummary, Successors};
use crate::evidence::Resolver;
use crate::input::{GateInput, LandedSpecs};
use crate::scope::Scope;

/// The input of the gate, and what is known once the documents in scope are judged.
pub(crate) struct Context<'a> {
    /// The head's files (`input.head`), the settings (`input.policy`), and the base and commits
    /// (`input.change`).
    pub(crate) input: &'a GateInput<'a>,
    /// Finds cited evidence in the head.
    pub(crate) resolver: Resolver<'a>,
    /// Finds what the protected branch has of a spec.
    pub(crate) landed_specs: LandedSpecs<'a>,
    /// A summary of every spec of the head, in scope or not.
    pub(crate) index: Vec<SpecSummary>,
    /// The criteria that later specs have replaced.
    pub(crate) successors: Successors,
    /// The paths of the specs in scope, and the tasks in scope.
    pub(crate) scope: Scope,
    /// The specs in scope, as they were judged.
    pub(crate) specs: Vec<JudgedSpec>,
    /// Whether the change comes with a spec or task that is new, or was unfinished before it.
    pub(crate) has_open_work: bool,
}

impl Context<'_> {
    /// The files that the change adds, edits or deletes, sorted. There are none if there is no
    /// base, or if the command asks about single documents.
    pub(crate) fn changed_paths(&self) -> &[RepoPath] {
        self.input.judged_change().map_or(&[], |change| &change.paths)
    }

    /// The changed files that are not accord's own documents, records or settings.
    pub(crate) fn changed_work(&self) -> impl Iterator<Item = &RepoPath> {
        self.changed_paths().iter().filter(|path| {
            !self.input.layout.is_document(path)
                && path.as_str() != CONFIG_FILE
                && **path != self.input.policy.review.rules
        })
    }

    /// The changed work that no spec in scope lists or cites.
    pub(crate) fn unexpected_work(&self) -> impl Iterator<Item = &RepoPath> {
        self.changed_work().filter(|path| !self.specs.iter().any(|spec| spec.expects(path)))
    }
}
