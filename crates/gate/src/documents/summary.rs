//! Summaries of documents: enough to tell whether a change concerns one without reading it.
//!
//! The summaries of all documents of one kind are its *index*, which callers may cache.

use std::borrow::Cow;
use std::collections::HashMap;

use accord_formats::expectations::{Expectations, WishStatus};
use accord_formats::plan::ImportRecord;
use accord_formats::plan::folder::Location;
use accord_formats::spec::{CriterionStatus, Evidence, Spec};
use accord_formats::task::TaskFile;
use accord_formats::{CriterionRef, RepoPath, TaskId, entry_covers};

use super::criteria::is_marked_done;
use super::document::{DecodedText, Document};
use super::layout::{FileKind, Layout, TaskRef};

/// What an index says of one document, in a form that a cache can store.
pub trait Summary: Clone + Default + Send + Sync {
    /// Whether a file of this kind has such a summary.
    fn summarizes(kind: &FileKind) -> bool;

    /// The folders that hold such documents.
    fn folders(layout: &Layout) -> Vec<&RepoPath>;

    /// Summarizes a file. `None` if it turns out to be no such document.
    fn from_text(path: &RepoPath, text: DecodedText) -> Option<Self>;

    /// The document's path.
    fn path(&self) -> &RepoPath;

    /// Its values, each with a letter that names its field. No value contains a NUL.
    fn fields(&self) -> impl Iterator<Item = (char, Cow<'_, str>)>;

    /// Restores a value that [`Self::fields`] gave. `None` if it cannot be one of those.
    fn set(&mut self, field: char, value: &str) -> Option<()>;
}

/// The files and tests that a document cites as evidence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cited {
    pub(crate) files: Vec<RepoPath>,
    /// The tests that are cited with no path.
    pub(crate) names: Vec<String>,
}

impl Cited {
    fn new<'a>(items: impl Iterator<Item = &'a Evidence>) -> Self {
        let mut cited = Self::default();
        for evidence in items {
            cited.files.extend(evidence.path().cloned());
            if let Evidence::Name(name) = evidence {
                cited.names.push(name.clone());
            }
        }
        cited.files.sort();
        cited.files.dedup();
        cited
    }

    fn fields(&self) -> impl Iterator<Item = (char, &str)> {
        let files = self.files.iter().map(|path| ('c', path.as_str()));
        files.chain(self.names.iter().map(|name| ('n', name.as_str())))
    }

    fn set(&mut self, field: char, value: &str) -> Option<()> {
        match field {
            'c' => self.files.push(RepoPath::listed(value)),
            'n' => self.names.push(value.to_owned()),
            _ => return None,
        }
        Some(())
    }
}

/// What a spec refers to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpecSummary {
    /// The spec's file.
    pub path: RepoPath,
    /// The task that it delivers.
    pub task: Option<TaskId>,
    /// The PRD that it was generated from.
    pub prd: Option<RepoPath>,
    /// The criteria of other specs that it replaces.
    pub supersedes: Vec<CriterionRef>,
    /// What its implemented criteria cite.
    pub(crate) cited: Cited,
    /// The files, folders and globs that it expects to be touched.
    pub(crate) lists: Vec<RepoPath>,
    /// Whether a criterion is not marked as done.
    pub is_open: bool,
}

impl SpecSummary {
    pub(crate) fn new(Document { path, parsed: spec, .. }: &Document<Spec>) -> Self {
        let finished = spec
            .criteria
            .iter()
            .filter(|criterion| criterion.status == Some(CriterionStatus::Implemented));
        Self {
            path: path.clone(),
            task: spec.task.clone(),
            prd: spec.prd.clone(),
            supersedes: spec.supersedes.clone(),
            cited: Cited::new(finished.flat_map(|criterion| &criterion.evidence)),
            lists: spec.files.clone(),
            is_open: spec.criteria.iter().any(|criterion| !is_marked_done(criterion)),
        }
    }

    /// Whether one of the entries in its list of files covers `path`.
    pub(crate) fn lists_file(&self, path: &RepoPath) -> bool {
        self.lists.iter().any(|entry| entry_covers(entry, path))
    }

    /// Whether it is a spec of `task`.
    pub fn belongs_to(&self, task: &TaskRef) -> bool {
        self.task.as_ref().is_some_and(|id| task.has_id(id))
    }
}

impl Summary for SpecSummary {
    fn summarizes(kind: &FileKind) -> bool {
        *kind == FileKind::Spec
    }

    fn folders(layout: &Layout) -> Vec<&RepoPath> {
        layout.spec_folders()
    }

    fn from_text(path: &RepoPath, text: DecodedText) -> Option<Self> {
        let document = Document::<Spec>::from_decoded(path, text);
        (!document.is_folder_guide()).then(|| Self::new(&document))
    }

    fn path(&self) -> &RepoPath {
        &self.path
    }

    fn fields(&self) -> impl Iterator<Item = (char, Cow<'_, str>)> {
        std::iter::once(('s', self.path.as_str()))
            .chain(self.task.iter().map(|id| ('t', id.as_str())))
            .chain(self.prd.iter().map(|path| ('p', path.as_str())))
            .chain(self.cited.fields())
            .chain(self.lists.iter().map(|path| ('l', path.as_str())))
            .chain(self.is_open.then_some(('o', "")))
            .map(|(field, value)| (field, value.into()))
            .chain(self.supersedes.iter().map(|old| ('u', old.to_string().into())))
    }

    fn set(&mut self, field: char, value: &str) -> Option<()> {
        match field {
            's' => self.path = RepoPath::listed(value),
            't' => self.task = Some(value.parse().ok()?),
            'p' => self.prd = Some(RepoPath::listed(value)),
            'l' => self.lists.push(RepoPath::listed(value)),
            'o' => self.is_open = true,
            'u' => self.supersedes.push(value.parse().ok()?),
            _ => self.cited.set(field, value)?,
        }
        Some(())
    }
}

/// Where a PRD came from.
#[derive(Clone, Debug, Default)]
pub struct PrdSummary {
    pub(crate) path: RepoPath,
    /// The file or folder of the repository that it was imported from.
    pub(crate) source: Option<Location>,
}

impl Summary for PrdSummary {
    fn summarizes(kind: &FileKind) -> bool {
        *kind == FileKind::Plan
    }

    fn folders(layout: &Layout) -> Vec<&RepoPath> {
        layout.plan_folders()
    }

    fn from_text(path: &RepoPath, text: DecodedText) -> Option<Self> {
        let source = text.ok().and_then(|text| ImportRecord::read(&text)?.location(&text));
        Some(Self { path: path.clone(), source })
    }

    fn path(&self) -> &RepoPath {
        &self.path
    }

    fn fields(&self) -> impl Iterator<Item = (char, Cow<'_, str>)> {
        let source = self.source.iter().map(|source| match source {
            Location::File(path) => ('f', path.as_str()),
            Location::Folder(path) => ('d', path.as_str()),
        });
        std::iter::once(('p', self.path.as_str()))
            .chain(source)
            .map(|(field, value)| (field, value.into()))
    }

    fn set(&mut self, field: char, value: &str) -> Option<()> {
        let path = RepoPath::listed(value);
        match field {
            'p' => self.path = path,
            'f' => self.source = Some(Location::File(path)),
            'd' => self.source = Some(Location::Folder(path)),
            _ => return None,
        }
        Some(())
    }
}

/// What the met wishes of an expectations file refer to.
#[derive(Clone, Debug, Default)]
pub struct WishSummary {
    pub(crate) path: RepoPath,
    pub(crate) cited: Cited,
    /// Whether a met wish has a proof or a budget. Any other holds as long as its criteria do.
    pub(crate) has_proof: bool,
}

impl Summary for WishSummary {
    fn summarizes(kind: &FileKind) -> bool {
        matches!(kind, FileKind::Task(_, TaskFile::Expectations))
    }

    fn folders(layout: &Layout) -> Vec<&RepoPath> {
        layout.task_folders()
    }

    fn from_text(path: &RepoPath, text: DecodedText) -> Option<Self> {
        let file = Document::<Expectations>::from_decoded(path, text);
        let mut met = file.parsed.wishes.iter().filter(|wish| wish.status == WishStatus::Met);
        Some(Self {
            path: path.clone(),
            cited: Cited::new(met.clone().flat_map(|wish| &wish.proof)),
            has_proof: met.any(|wish| wish.has_own_proof() || wish.stated_budget().is_some()),
        })
    }

    fn path(&self) -> &RepoPath {
        &self.path
    }

    fn fields(&self) -> impl Iterator<Item = (char, Cow<'_, str>)> {
        let own =
            std::iter::once(('w', self.path.as_str())).chain(self.has_proof.then_some(('p', "")));
        own.chain(self.cited.fields()).map(|(field, value)| (field, value.into()))
    }

    fn set(&mut self, field: char, value: &str) -> Option<()> {
        match field {
            'w' => self.path = RepoPath::listed(value),
            'p' => self.has_proof = true,
            _ => self.cited.set(field, value)?,
        }
        Some(())
    }
}

/// Groups specs by their task's ID in capitals, since IDs match in any letter case.
pub(crate) fn group_by_task<T>(
    specs: &[T],
    summary: fn(&T) -> &SpecSummary,
) -> HashMap<String, Vec<&T>> {
    let mut groups: HashMap<String, Vec<&T>> = HashMap::new();
    for spec in specs {
        if let Some(id) = &summary(spec).task {
            groups.entry(id.as_str().to_ascii_uppercase()).or_default().push(spec);
        }
    }
    groups
}
