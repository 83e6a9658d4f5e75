//! The versions of a document that the protected branch has.

use std::sync::OnceLock;

use accord_formats::contract::{CriterionTerms, WishTerms};
use accord_formats::decision::Subject;
use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};
use accord_formats::task::TaskFile;
use accord_formats::{CriterionRef, RepoPath, wording};

use super::change::Change;
use super::gate_input::GateInput;
use crate::documents::{CriteriaIndex, CriteriaSet, Document, Format, ReadError};
use crate::evidence::ClaimedBy;

/// What the protected branch has of one document.
pub(crate) enum LandedVersions<T> {
    /// The same as the head has.
    Same,
    /// Each version from before the change, the base's first. A new document has none.
    Earlier(Vec<Document<T>>),
}

impl<T> LandedVersions<T> {
    /// Each landed version. Here and below, `now` is the document as the head has it.
    pub(crate) fn versions<'a>(&'a self, now: &'a Document<T>) -> impl Iterator<Item = &'a T> {
        let all = match self {
            Self::Same => std::slice::from_ref(now),
            Self::Earlier(all) => all,
        };
        all.iter().map(|version| &version.parsed)
    }
}

impl LandedVersions<Spec> {
    /// Where the spec was, if it has been moved or renamed.
    pub(crate) fn former_path(&self, now: &Document<Spec>) -> Option<&RepoPath> {
        let Self::Earlier(all) = self else { return None };
        all.first().map(|was| &was.path).filter(|path| **path != now.path)
    }

    /// Each landed version of `criterion` that was implemented, and promised nothing that it has
    /// since dropped.
    pub(crate) fn finished<'a>(
        &'a self,
        now: &'a Document<Spec>,
        criterion: &'a Criterion,
    ) -> impl Iterator<Item = &'a Criterion> {
        self.versions(now).filter_map(move |spec| {
            let was = spec.criterion(criterion.id)?;
            let is_kept = || {
                let old = CriterionTerms::of(spec, was);
                let new = CriterionTerms::of(&now.parsed, criterion);
                wording(&old.requirement) == wording(&new.requirement)
                    && old.scenarios_not_in(&new).is_empty()
                    && old.inherited_digest() == new.inherited_digest()
            };
            let is_finished =
                |criterion: &Criterion| criterion.status == Some(CriterionStatus::Implemented);
            (is_finished(criterion)
                && is_finished(was)
                && (matches!(self, Self::Same) || is_kept()))
            .then_some(was)
        })
    }

    /// Whether the protected branch or only the change says that `item` covers `criterion`.
    pub(crate) fn claimed_by(
        &self,
        now: &Document<Spec>,
        criterion: &Criterion,
        item: &Evidence,
    ) -> ClaimedBy {
        ClaimedBy::landed_if(self.finished(now, criterion).any(|was| was.evidence.contains(item)))
    }

    /// Whether a landed version already supersedes the criterion `name`.
    pub(crate) fn already_supersedes(&self, now: &Document<Spec>, name: &CriterionRef) -> bool {
        self.versions(now).any(|old| old.supersedes.contains(name))
    }

    /// Whether the protected branch has the spec with these very criteria and statuses.
    pub(crate) fn has_same_criteria(&self, now: &Document<Spec>) -> bool {
        let criteria = |spec: &Spec| -> Vec<_> {
            spec.criteria
                .iter()
                .map(|criterion| (criterion.status, CriterionTerms::of(spec, criterion)))
                .collect()
        };
        matches!(self, Self::Same)
            || self.versions(now).any(|was| criteria(was) == criteria(&now.parsed))
    }
}

impl LandedVersions<Expectations> {
    /// Each landed version of `wish` that was met, and asked for nothing that it has since dropped.
    pub(crate) fn met<'a>(
        &'a self,
        now: &'a Document<Expectations>,
        wish: &'a Wish,
    ) -> impl Iterator<Item = &'a Wish> {
        self.versions(now).filter_map(move |file| file.wish(&wish.id)).filter(move |was| {
            [was.status, wish.status] == [WishStatus::Met; 2]
                && (matches!(self, Self::Same) || WishTerms::of(wish).keeps(&WishTerms::of(was)))
        })
    }

    /// Whether the protected branch or only the change says that `item` proves `wish`. With another
    /// budget, the claim is new.
    pub(crate) fn claimed_by(
        &self,
        now: &Document<Expectations>,
        wish: &Wish,
        item: &Evidence,
    ) -> ClaimedBy {
        let is_same = |was: &Wish| was.proof.contains(item) && was.budget == wish.budget;
        ClaimedBy::landed_if(self.met(now, wish).any(is_same))
    }
}

/// Finds the landed versions of specs, also of renamed ones. Several threads share one.
pub(crate) struct LandedSpecs<'a> {
    input: &'a GateInput<'a>,
    /// The specs that the change deletes. They are only read if it adds one under a new name.
    deleted: OnceLock<Result<CriteriaIndex, ReadError>>,
}

impl<'a> LandedSpecs<'a> {
    pub(crate) fn new(input: &'a GateInput<'a>) -> Self {
        Self { input, deleted: OnceLock::new() }
    }

    /// The landed versions of `spec`. A new file that has all the criteria of a deleted spec is
    /// that spec, renamed.
    pub(crate) fn find(&self, spec: &Document<Spec>) -> Result<LandedVersions<Spec>, ReadError> {
        self.input.landed_versions(&spec.path, |change| {
            let deleted = self.deleted.get_or_init(|| {
                let specs = change.deleted.iter().filter(|path| self.input.layout.is_spec(path));
                CriteriaIndex::read(change.base, &Vec::from_iter(specs))
            });
            let deleted = deleted.as_ref().map_err(ReadError::clone)?;
            Ok(deleted.first_subset_of(&CriteriaSet::of_spec(&spec.parsed)).cloned())
        })
    }
}

impl GateInput<'_> {
    /// The landed versions of an expectations file.
    pub(crate) fn landed_wishes(
        &self,
        path: &RepoPath,
    ) -> Result<LandedVersions<Expectations>, ReadError> {
        self.landed_versions(path, |change| {
            let task = self.layout.task_of(path).and_then(|task| task.name.parse().ok());
            let Some(task) = task.map(Subject::Task) else { return Ok(None) };
            let renames =
                self.renames(change)?.into_iter().filter(|it| it.had_landed && it.to == task);
            let mut paths = renames.map(|it| {
                path.parent().join(&format!(
                    "{}{}",
                    it.from.name(),
                    TaskFile::Expectations.suffix()
                ))
            });
            Ok(paths.find(|old| change.deleted.contains(old)))
        })
    }

    /// A document that was moved, as to an archive, is looked for among the deleted ones: by its
    /// file name, or else by `find_renamed`.
    fn landed_versions<T: Format>(
        &self,
        path: &RepoPath,
        find_renamed: impl FnOnce(&Change<'_>) -> Result<Option<RepoPath>, ReadError>,
    ) -> Result<LandedVersions<T>, ReadError> {
        let change = self.unlanded_change().filter(|_| !self.head.is_ignored(path));
        let Some(change) = change else { return Ok(LandedVersions::Earlier(Vec::new())) };
        if !change.touches(path) {
            return Ok(LandedVersions::Same);
        }
        let mut earlier = change.earlier_versions::<T>(path)?;
        if earlier.is_empty() && !change.deleted.is_empty() {
            let name = path.file_name();
            let has_name =
                |old: &&RepoPath| old.as_str().ends_with(name) && old.file_name() == name;
            let old_path = match change.deleted.iter().find(has_name) {
                Some(same_name) => Some(same_name.clone()),
                None => find_renamed(change)?,
            };
            if let Some(old_path) = old_path {
                earlier.extend(Document::read(change.base, &old_path)?);
            }
        }
        Ok(LandedVersions::Earlier(earlier))
    }
}
