//! Finds a spec by its criteria, as is needed once it has been renamed.

use std::collections::{BTreeMap, HashMap, HashSet};

use accord_formats::spec::Spec;
use accord_formats::{CriterionId, RepoPath, wording};
use accord_parallel as parallel;

use super::document::Document;
use super::snapshot::{ReadError, Snapshot};

/// The criteria of a spec, each as its ID and wording. Layout and letter case do not count.
pub(crate) struct CriteriaSet(HashSet<(CriterionId, String)>);

impl CriteriaSet {
    /// `criteria` are each an ID and its requirement.
    pub(crate) fn new<'a>(criteria: impl Iterator<Item = (CriterionId, &'a String)>) -> Self {
        Self(criteria.map(|(id, requirement)| (id, wording(requirement))).collect())
    }

    pub(crate) fn of_spec(spec: &Spec) -> Self {
        Self::new(spec.criteria.iter().map(|criterion| (criterion.id, &criterion.requirement)))
    }
}

/// Some specs, by the criteria that they have.
#[derive(Default)]
pub(crate) struct CriteriaIndex {
    /// Each spec's path, and how many criteria it has.
    specs: Vec<(RepoPath, usize)>,
    /// For each criterion, the indexes in `specs` of those that have it.
    holders: HashMap<(CriterionId, String), Vec<usize>>,
}

impl CriteriaIndex {
    /// Reads the specs at `paths`.
    pub(crate) fn read(files: &dyn Snapshot, paths: &[&RepoPath]) -> Result<Self, ReadError> {
        let sets = parallel::each(paths, |path| {
            let spec = Document::<Spec>::read(files, path)?;
            Ok::<_, ReadError>(spec.map(|spec| (spec.path, CriteriaSet::of_spec(&spec.parsed))))
        })?;
        let mut index = Self::default();
        for (position, (path, CriteriaSet(criteria))) in sets.flatten().enumerate() {
            index.specs.push((path, criteria.len()));
            for criterion in criteria {
                index.holders.entry(criterion).or_default().push(position);
            }
        }
        Ok(index)
    }

    /// The first spec that has criteria, and none but those in `criteria`.
    pub(crate) fn first_subset_of(&self, criteria: &CriteriaSet) -> Option<&RepoPath> {
        let mut overlaps = self.overlaps(criteria);
        overlaps.find_map(|((path, total), shared)| (shared == *total).then_some(path))
    }

    /// The last spec that has all of `criteria`, if there are any.
    pub(crate) fn last_superset_of(&self, criteria: &CriteriaSet) -> Option<&RepoPath> {
        let mut overlaps = self.overlaps(criteria).rev();
        overlaps.find_map(|((path, _), shared)| (shared == criteria.0.len()).then_some(path))
    }

    /// Each spec that has some of `criteria`, with how many.
    fn overlaps(
        &self,
        criteria: &CriteriaSet,
    ) -> impl DoubleEndedIterator<Item = (&(RepoPath, usize), usize)> + use<'_> {
        let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
        for position in criteria.0.iter().filter_map(|key| self.holders.get(key)).flatten() {
            *shared.entry(*position).or_default() += 1;
        }
        shared.into_iter().filter_map(|(position, count)| Some((self.specs.get(position)?, count)))
    }
}
