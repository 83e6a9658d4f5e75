//! The versions of a document that the protected branch has.

use accord_formats::contract::{Terms, WishTerms};
use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};
use accord_formats::{RepoPath, wording};

use super::gate_input::GateInput;
use crate::documents::{Document, Format, ReadError, has_criterion};
use crate::evidence::ClaimedBy;

/// Each new document is compared with this many deleted ones at most, to bound the work.
const MAX_RENAMED: usize = 20;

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
                let old = Terms::of(spec, was);
                let new = Terms::of(&now.parsed, criterion);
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

    /// Whether the protected branch has the spec with these very criteria and statuses.
    pub(crate) fn has_same_criteria(&self, now: &Document<Spec>) -> bool {
        let criteria = |spec: &Spec| -> Vec<_> {
            spec.criteria
                .iter()
                .map(|criterion| (criterion.status, Terms::of(spec, criterion)))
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

impl GateInput<'_> {
    /// The landed versions of a spec. A renamed one is known by its criteria.
    pub(crate) fn landed_spec(
        &self,
        now: &Document<Spec>,
    ) -> Result<LandedVersions<Spec>, ReadError> {
        self.landed_versions(&now.path, |old: &Spec| {
            let is_kept = |it: &Criterion| has_criterion(&now.parsed, it.id, &it.requirement);
            !old.criteria.is_empty() && old.criteria.iter().all(is_kept)
        })
    }

    /// The landed versions of an expectations file.
    pub(crate) fn landed_wishes(
        &self,
        path: &RepoPath,
    ) -> Result<LandedVersions<Expectations>, ReadError> {
        self.landed_versions(path, |_| false)
    }

    /// A document that was moved, as to an archive, is looked for among the deleted ones: by its
    /// file name, or else by `is_same`.
    fn landed_versions<T: Format>(
        &self,
        path: &RepoPath,
        is_same: impl Fn(&T) -> bool,
    ) -> Result<LandedVersions<T>, ReadError> {
        let change = self.unlanded_change().filter(|_| !self.head.is_ignored(path));
        let Some(change) = change else { return Ok(LandedVersions::Earlier(Vec::new())) };
        if !change.touches(path) {
            return Ok(LandedVersions::Same);
        }
        let earlier = change.earlier_versions::<T>(path)?;
        if !earlier.is_empty() {
            return Ok(LandedVersions::Earlier(earlier));
        }
        let name = path.file_name();
        let has_name = |old: &&RepoPath| old.as_str().ends_with(name) && old.file_name() == name;
        if let Some(old) = change.deleted.iter().find(has_name) {
            return Ok(LandedVersions::Earlier(Vec::from_iter(Document::read(change.base, old)?)));
        }
        let is_spec = self.layout.is_spec(path);
        let same_kind = change.deleted.iter().filter(|old| self.layout.is_spec(old) == is_spec);
        for old in same_kind.take(MAX_RENAMED) {
            if let Some(old) = Document::<T>::read(change.base, old)?
                && is_same(&old.parsed)
            {
                return Ok(LandedVersions::Earlier(vec![old]));
            }
        }
        Ok(LandedVersions::Earlier(Vec::new()))
    }
}
