//! Finds where a spec has gone that is no longer at its old path.

use std::collections::{BTreeSet, HashMap};

use accord_formats::contract::Contract;
use accord_formats::spec::Spec;
use accord_formats::{CriterionId, RepoPath, wording};

use crate::documents::{Document, ReadError, Snapshot, SpecSummary};
use crate::input::Change;

/// A criterion's ID and wording.
type CriterionKey = (CriterionId, String);

/// The specs that a change adds or edits, as places that another may have moved to.
pub(super) struct MovedSpecs<'a> {
    head: &'a dyn Snapshot,
    changed: Vec<&'a RepoPath>,
    /// The first of them for each file stem.
    by_name: HashMap<&'a str, &'a RepoPath>,
    /// For each criterion, the indexes in `changed` of the specs that have it. It is only read when
    /// a spec is not found by name.
    by_criterion: Option<HashMap<CriterionKey, BTreeSet<usize>>>,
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
        Self { head, changed, by_name, by_criterion: None }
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
        let moved = match (self.by_name.get(path.stem()), old) {
            (Some(same_name), _) => Some(*same_name),
            (None, Some(old)) => self.find_by_criteria(old)?,
            (None, None) => None,
        };
        moved.map_or(Ok(None), |path| Document::read(self.head, path))
    }

    fn find_by_criteria(&mut self, old: &Contract) -> Result<Option<&'a RepoPath>, ReadError> {
        let by_criterion = match self.by_criterion.take() {
            Some(known) => known,
            None => self.read_criteria()?,
        };
        let by_criterion = self.by_criterion.insert(by_criterion);
        let keys = old.criteria.iter().map(|terms| (terms.id, wording(&terms.requirement)));
        let holders: Option<Vec<_>> = keys.map(|key| by_criterion.get(&key)).collect();
        let holders = holders.unwrap_or_default();
        let mut candidates =
            holders.iter().min_by_key(|specs| specs.len()).copied().into_iter().flatten();
        let found = candidates.rfind(|spec| holders.iter().all(|specs| specs.contains(spec)));
        Ok(found.and_then(|index| self.changed.get(*index).copied()))
    }

    fn read_criteria(&self) -> Result<HashMap<CriterionKey, BTreeSet<usize>>, ReadError> {
        let mut by_criterion: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (index, path) in self.changed.iter().enumerate() {
            let spec = Document::<Spec>::read(self.head, path)?;
            for criterion in spec.iter().flat_map(|spec| &spec.parsed.criteria) {
                let key = (criterion.id, wording(&criterion.requirement));
                by_criterion.entry(key).or_default().insert(index);
            }
        }
        Ok(by_criterion)
    }
}
