//! Tells an edit that changes a document's meaning from one that only reformats it.

use accord_formats::decision::Decision;
use accord_formats::expectations::Expectations;
use accord_formats::spec::Spec;
use accord_formats::{RepoPath, Splice, Text, unformatted};

use crate::documents::{Document, Format, ReadError, Snapshot, TaskText};
use crate::records::read_record;

/// A changed file, as the base and the head have it.
pub(super) struct FileEdit<'a> {
    pub(super) base: &'a dyn Snapshot,
    pub(super) head: &'a dyn Snapshot,
    pub(super) path: &'a RepoPath,
}

impl FileEdit<'_> {
    /// Whether it is a spec in which only layout and Evidence cells have changed.
    pub(super) fn keeps_spec(&self) -> Result<bool, ReadError> {
        self.compare(has_same_terms)
    }

    /// Whether it is an expectations file in which only layout has changed.
    pub(super) fn keeps_wishes(&self) -> Result<bool, ReadError> {
        self.compare(has_same_wishes)
    }

    /// Whether it is free text in which only layout has changed.
    pub(super) fn keeps_prose(&self) -> Result<bool, ReadError> {
        self.compare::<TaskText>(|old, new| {
            has_same_words(&old.text, &new.text) && old.is_malformed() == new.is_malformed()
        })
    }

    /// The decision that the file holds, unless the base has the same one.
    pub(super) fn new_decision(&self) -> Result<Option<Decision>, ReadError> {
        let old = read_record::<Decision>(self.base, self.path)?.and_then(Result::ok);
        let new = read_record::<Decision>(self.head, self.path)?.and_then(Result::ok);
        Ok(new.filter(|new| old.as_ref() != Some(new)))
    }

    /// False for a file that is added or deleted.
    fn compare<T: Format>(
        &self,
        is_same: fn(&Document<T>, &Document<T>) -> bool,
    ) -> Result<bool, ReadError> {
        let Some(old) = Document::read(self.base, self.path)? else { return Ok(false) };
        Ok(Document::read(self.head, self.path)?.is_some_and(|new| is_same(&old, &new)))
    }
}

/// Whether both texts are the same apart from what a formatter changes.
fn has_same_words(old: &Text, new: &Text) -> bool {
    unformatted(old.as_str()).eq(unformatted(new.as_str()))
}

fn has_same_wishes(old: &Document<Expectations>, new: &Document<Expectations>) -> bool {
    let outline = |file: &Document<Expectations>| -> Vec<_> {
        file.parsed
            .wishes
            .iter()
            .map(|wish| (wish.id.clone(), wish.status, wish.override_.is_some()))
            .collect()
    };
    !new.is_malformed() && has_same_words(&old.text, &new.text) && outline(old) == outline(new)
}

fn has_same_terms(old: &Document<Spec>, new: &Document<Spec>) -> bool {
    let without_evidence = |spec: &Document<Spec>| {
        let cells = spec
            .parsed
            .criteria
            .iter()
            .map(|criterion| Splice::replace(criterion.evidence_span.clone(), ""));
        spec.text.spliced(cells.collect())
    };
    let outline = |spec: &Document<Spec>| {
        let criteria: Vec<_> = spec
            .parsed
            .criteria
            .iter()
            .map(|criterion| (criterion.id, criterion.requirement.clone(), criterion.status))
            .collect();
        (
            criteria,
            spec.parsed.scenarios.len(),
            spec.parsed.problems.len(),
            spec.parsed.task.clone(),
        )
    };
    !new.is_malformed()
        && outline(old) == outline(new)
        && has_same_words(&without_evidence(old), &without_evidence(new))
}
