//! Finds where a spec has gone that is no longer at its old path.

use std::collections::HashMap;

use accord_formats::RepoPath;
use accord_formats::contract::Contract;
use accord_formats::spec::Spec;

use crate::documents::{CriteriaIndex, CriteriaSet, Document, ReadError, Snapshot, SpecSummary};
use crate::input::Change;

/// The specs that a change adds or edits, as places that another may have moved to.
pub(super) struct MovedSpecs<'a> {
    head: &'a dyn Snapshot,
    changed: Vec<&'a RepoPath>,
    /// The first of them for each file stem.
    by_name: HashMap<&'a str, &'a RepoPath>,
    /// Only read when a spec is not found by name.
    by_criteria: Option<CriteriaIndex>,
}

impl<'a> MovedSpecs<'a> {
    pub(super) fn new(
        head: &'a dyn Snapshot,
        change: &Change<'_>,
        index: &'a [SpecSummary],
    ) -> Self {
        let paths = index.iter().map(|spec| &spec.path);
        let changed: Vec<&RepoPath> = paths.filter(|path| change.touches(path)).collect();
        let by_name = changed.iter().rev().map(|path| (path.stem(), *path)).collect();
        Self { head, changed, by_name, by_criteria: None }
    }

    /// The spec at `path`; or else a changed one with the same name; or else one that has all the
    /// criteria of `old`.
    pub(super) fn find(
        &mut self,
        path: &RepoPath,
        old: Option<&Contract>,
    ) -> Result<Option<Document<Spec>>, ReadError> {
        if let Some(same) = Document::<Spec>::read(self.head, path)?
            && !same.is_folder_guide()
        {
            return Ok(Some(same));
        }
        if let Some(same_name) = self.by_name.get(path.stem()) {
            return Document::read(self.head, same_name);
        }
        let Some(old) = old else { return Ok(None) };
        let index = match &mut self.by_criteria {
            Some(index) => index,
            unread => unread.insert(CriteriaIndex::read(self.head, &self.changed)?),
        };
        let criteria = CriteriaSet::new(old.criteria.iter().map(|it| (it.id, &it.requirement)));
        index.last_superset_of(&criteria).map_or(Ok(None), |path| Document::read(self.head, path))
    }
}
