//! What the protected branch has of a document.

use accord_formats::contract::{Terms, WishTerms};
use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};
use accord_formats::{RepoPath, wording};

use crate::{Change, ClaimedBy, Document, FileKind, Format, GateInput, ReadError};

/// Each new document is compared with this many deleted ones at most, to bound the work.
const MAX_RENAMED: usize = 20;

pub(crate) enum Landed<T> {
    /// The change leaves the document as it is.
    Same,
    /// Each version from before the change, the base's first. A new document has none.
    Earlier(Vec<Document<T>>),
}

impl<T> Landed<T> {
    pub(crate) fn versions<'a>(&'a self, now: &'a Document<T>) -> impl Iterator<Item = &'a T> {
        let all = match self {
            Self::Same => std::slice::from_ref(now),
            Self::Earlier(all) => all,
        };
        all.iter().map(|version| &version.parsed)
    }
}

impl Landed<Spec> {
    /// Where the spec was, if it has been moved or renamed.
    pub(crate) fn former_path(&self, now: &Document<Spec>) -> Option<&RepoPath> {
        let Self::Earlier(all) = self else { return None };
        all.first().map(|was| &was.path).filter(|path| **path != now.path)
    }

    /// Each version in which `row` was finished, and promised nothing that it no longer does.
    pub(crate) fn finished<'a>(
        &'a self,
        now: &'a Document<Spec>,
        row: &'a Criterion,
    ) -> impl Iterator<Item = &'a Criterion> {
        self.versions(now).filter_map(move |spec| {
            let was = spec.criterion(row.id)?;
            let is_kept = || {
                let old = Terms::of(spec, was);
                let new = Terms::of(&now.parsed, row);
                wording(&old.requirement) == wording(&new.requirement)
                    && old.scenarios_not_in(&new).is_empty()
                    && old.inherited_digest() == new.inherited_digest()
            };
            let is_finished = |row: &Criterion| row.status == Some(CriterionStatus::Implemented);
            (is_finished(row) && is_finished(was) && (matches!(self, Self::Same) || is_kept()))
                .then_some(was)
        })
    }

    pub(crate) fn claim(
        &self,
        now: &Document<Spec>,
        row: &Criterion,
        item: &Evidence,
    ) -> ClaimedBy {
        ClaimedBy::landed_if(self.finished(now, row).any(|was| was.evidence.contains(item)))
    }

    /// Whether the protected branch has the spec with these very criteria and statuses.
    pub(crate) fn is_whole(&self, now: &Document<Spec>) -> bool {
        let rows = |spec: &Spec| -> Vec<_> {
            spec.criteria.iter().map(|row| (row.status, Terms::of(spec, row))).collect()
        };
        matches!(self, Self::Same) || self.versions(now).any(|was| rows(was) == rows(&now.parsed))
    }
}

impl Landed<Expectations> {
    /// Each version in which `wish` was met, and asked nothing that it no longer does.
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

    /// A result from before the wish had a budget says nothing of that.
    pub(crate) fn claim(
        &self,
        now: &Document<Expectations>,
        wish: &Wish,
        item: &Evidence,
    ) -> ClaimedBy {
        let is_same = |was: &Wish| was.proof.contains(item) && was.budget == wish.budget;
        ClaimedBy::landed_if(self.met(now, wish).any(is_same))
    }
}

impl<'a> GateInput<'a> {
    /// What the head has that the protected branch has not.
    pub(crate) fn unlanded(&self) -> Option<&'a Change<'a>> {
        self.change.or(self.since_trunk)
    }

    pub(crate) fn landed_spec(&self, now: &Document<Spec>) -> Result<Landed<Spec>, ReadError> {
        self.landed(&now.path, |was: &Spec| {
            let is_kept = |old: &Criterion| {
                let row = now.parsed.criterion(old.id);
                row.is_some_and(|row| wording(&row.requirement) == wording(&old.requirement))
            };
            !was.criteria.is_empty() && was.criteria.iter().all(is_kept)
        })
    }

    pub(crate) fn landed_wishes(&self, path: &RepoPath) -> Result<Landed<Expectations>, ReadError> {
        self.landed(path, |_| false)
    }

    /// A document that was moved, as to an archive, is known among the deleted ones: by its name,
    /// or else by `is_same`.
    fn landed<T: Format>(
        &self,
        path: &RepoPath,
        is_same: impl Fn(&T) -> bool,
    ) -> Result<Landed<T>, ReadError> {
        let change = self.unlanded().filter(|_| !self.head.is_ignored(path));
        let Some(change) = change else { return Ok(Landed::Earlier(Vec::new())) };
        if !change.touches(path) {
            return Ok(Landed::Same);
        }
        let mut earlier = change.earlier::<T>(path)?;
        if earlier.is_empty() {
            let kind = |path| std::mem::discriminant::<FileKind>(&self.layout.role(path));
            let namesake = change.deleted.iter().find(|old| old.file_name() == path.file_name());
            let others = change.deleted.iter().filter(|old| kind(old) == kind(path));
            let others = others.filter(|_| namesake.is_none()).take(MAX_RENAMED);
            for old in namesake.into_iter().chain(others) {
                let was = Document::<T>::read(change.base, old)?;
                earlier.extend(was.filter(|was| namesake.is_some() || is_same(&was.parsed)));
                if !earlier.is_empty() {
                    break;
                }
            }
        }
        Ok(Landed::Earlier(earlier))
    }
}
