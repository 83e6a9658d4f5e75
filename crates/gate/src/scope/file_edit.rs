//! Tells an edit that changes a document's meaning from one that only reformats it.

use accord_formats::decision::{Decision, DecisionKind};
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
    /// The old and new name of each landed spec or task that the change only renames.
    pub(super) renamed: &'a [(&'a str, &'a str)],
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

    /// The decision that the file holds, unless the base has the same one or it only comes with a
    /// rename.
    pub(super) fn new_decision(&self) -> Result<Option<Decision>, ReadError> {
        let old = read_record::<Decision>(self.base, self.path)?.and_then(Result::ok);
        let new = read_record::<Decision>(self.head, self.path)?.and_then(Result::ok);
        let is_moved = |it: &Decision| {
            matches!(it.kind, DecisionKind::Rename { .. })
                || it.subject.folder() != self.path.parent()
        };
        Ok(new.filter(|new| old.as_ref() != Some(new) && !is_moved(new)))
    }

    /// False for a file that is added or deleted.
    fn compare<T: Format>(
        &self,
        is_same: fn(&Document<T>, &Document<T>) -> bool,
    ) -> Result<bool, ReadError> {
        let Some(new) = Document::read(self.head, self.path)? else { return Ok(false) };
        let name = self.path.file_name();
        let former = self
            .renamed
            .iter()
            .filter_map(|(from, to)| Some(format!("{from}{}", name.strip_prefix(to)?)));
        for name in [name.to_owned()].into_iter().chain(former) {
            if let Some(old) = Document::read(self.base, &self.path.parent().join(&name))? {
                return Ok(is_same(&self.with_one_name(old), &self.with_one_name(new)));
            }
        }
        Ok(false)
    }

    /// `document` with one spelling for the old and the new name of each rename.
    fn with_one_name<T: Format>(&self, document: Document<T>) -> Document<T> {
        self.renamed.iter().fold(document, |document, &(from, to)| {
            // One name may be a part of the other.
            let (long, short) = if from.len() > to.len() { (from, to) } else { (to, from) };
            Document::new(self.path, document.text.as_str().replace(long, short).into())
        })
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
