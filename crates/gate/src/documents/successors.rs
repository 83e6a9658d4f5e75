//! Which criteria a later spec has replaced with `supersedes`.

use std::collections::HashMap;

use accord_formats::expectations::Wish;
use accord_formats::spec::{Criterion, Spec};
use accord_formats::{CriterionId, CriterionRef, RepoPath, Slug};

use super::document::Document;
use super::snapshot::{ReadError, Snapshot};
use super::summary::SpecSummary;

/// For each superseded criterion, the spec that replaces it.
#[derive(Default)]
pub struct Successors(HashMap<Slug, HashMap<CriterionId, Slug>>);

impl Successors {
    /// Gathers the `supersedes` of all specs in `index`, which is that of `files`.
    pub fn from_index(index: &[SpecSummary], files: &dyn Snapshot) -> Self {
        let mut all = Self::default();
        // What git ignores is in no change, so nobody was asked about it.
        for spec in index.iter().filter(|spec| !files.is_ignored(&spec.path)) {
            let slug = spec.path.stem();
            for old in spec.supersedes.iter().filter(|old| !is_criterion_of(old, &spec.path)) {
                let criteria = all.0.entry(old.spec.clone()).or_default();
                criteria.insert(old.id, Slug::from_file_stem(slug));
            }
        }
        all
    }

    /// The spec that supersedes the criterion `id` of `spec`.
    pub fn successor_of(&self, spec: &RepoPath, id: CriterionId) -> Option<&Slug> {
        self.in_spec(spec)?.get(&id)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The superseded criteria of `spec`, each with its successor.
    pub(crate) fn in_spec(&self, spec: &RepoPath) -> Option<&HashMap<CriterionId, Slug>> {
        let slug = || Slug::from_file_stem(&spec.stem().to_lowercase());
        (!self.0.is_empty()).then(slug).and_then(|slug| self.0.get(&slug))
    }

    /// Whether every criterion that `wish` links to is superseded. `specs` are those of its task.
    pub(crate) fn are_all_links_superseded(&self, wish: &Wish, specs: &[&RepoPath]) -> bool {
        let is_superseded =
            |id: &CriterionId| specs.iter().any(|spec| self.successor_of(spec, *id).is_some());
        !wish.links.is_empty() && wish.links.iter().all(is_superseded)
    }
}

/// Whether `criterion` names a criterion of the spec at `spec`.
pub(crate) fn is_criterion_of(criterion: &CriterionRef, spec: &RepoPath) -> bool {
    spec.stem().to_lowercase() == criterion.spec.as_str()
}

/// The criterion that `wanted` names, if a spec of `index` has it.
pub fn find_criterion(
    files: &dyn Snapshot,
    index: &[SpecSummary],
    wanted: &CriterionRef,
) -> Result<Option<Criterion>, ReadError> {
    let Some(summary) = index.iter().find(|spec| is_criterion_of(wanted, &spec.path)) else {
        return Ok(None);
    };
    let spec = Document::<Spec>::read(files, &summary.path)?;
    Ok(spec.and_then(|spec| spec.parsed.criterion(wanted.id).cloned()))
}
