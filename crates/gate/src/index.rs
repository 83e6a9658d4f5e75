//! What a document refers to: enough to tell whether a change concerns it without reading it.

use std::borrow::Cow;

use accord_formats::expectations::{Expectations, WishStatus};
use accord_formats::plan::ImportRecord;
use accord_formats::plan::folder::Location;
use accord_formats::spec::{CriterionStatus, Evidence, Spec};
use accord_formats::task::TaskFile;
use accord_formats::{CriterionRef, RepoPath, TaskId};

use crate::{Document, FileKind, Layout, ReadError, Snapshot, parallel, read_text};

/// What an index says of one document, in a form that a cache can keep.
pub trait Summary: Clone + Default + Send + Sync {
    /// Whether a file in this role is such a document.
    fn has_role(role: &FileKind) -> bool;

    fn folders(layout: &Layout) -> Vec<&RepoPath>;

    /// `None` if no such document is at `path`.
    fn at<S: Snapshot + ?Sized>(snapshot: &S, path: &RepoPath) -> Result<Option<Self>, ReadError>;

    fn path(&self) -> &RepoPath;

    /// Its values, each with a letter for its field. No value has a NUL.
    fn fields(&self) -> impl Iterator<Item = (char, Cow<'_, str>)>;

    /// Takes back one of [`Self::fields`]. `None` if it is not one.
    fn set(&mut self, field: char, value: &str) -> Option<()>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpecSummary {
    pub path: RepoPath,
    pub task: Option<TaskId>,
    pub prd: Option<RepoPath>,
    pub(crate) supersedes: Vec<CriterionRef>,
    /// By its finished criteria.
    pub(crate) cited: Cited,
    /// The files, folders and globs that it lists.
    pub(crate) lists: Vec<RepoPath>,
    pub(crate) is_open: bool,
}

/// What is cited as evidence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cited {
    pub(crate) files: Vec<RepoPath>,
    /// The tests that are cited with no path.
    pub(crate) names: Vec<String>,
}

impl Cited {
    fn of<'a>(items: impl Iterator<Item = &'a Evidence>) -> Self {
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

impl SpecSummary {
    /// `None` if no spec is at `path`.
    pub fn read<S: Snapshot + ?Sized>(
        snapshot: &S,
        path: &RepoPath,
    ) -> Result<Option<Self>, ReadError> {
        let document = Document::<Spec>::read(snapshot, path)?;
        Ok(document.filter(|document| !document.is_folder_guide()).as_ref().map(Self::of))
    }

    pub(crate) fn of(Document { path, parsed: spec, .. }: &Document<Spec>) -> Self {
        let finished =
            spec.criteria.iter().filter(|row| row.status == Some(CriterionStatus::Implemented));
        Self {
            path: path.clone(),
            task: spec.task.clone(),
            prd: spec.prd.clone(),
            supersedes: spec.supersedes.clone(),
            cited: Cited::of(finished.flat_map(|row| &row.evidence)),
            lists: spec.files.clone(),
            is_open: spec.criteria.iter().any(|row| !crate::coverage::is_claimed(row)),
        }
    }
}

impl Summary for SpecSummary {
    fn has_role(role: &FileKind) -> bool {
        *role == FileKind::Spec
    }

    fn folders(layout: &Layout) -> Vec<&RepoPath> {
        layout.spec_folders()
    }

    fn at<S: Snapshot + ?Sized>(snapshot: &S, path: &RepoPath) -> Result<Option<Self>, ReadError> {
        Self::read(snapshot, path)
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

#[derive(Clone, Debug, Default)]
pub struct PrdSummary {
    pub(crate) path: RepoPath,
    /// Where in the repository it was imported from.
    pub(crate) source: Option<Location>,
}

impl Summary for PrdSummary {
    fn has_role(role: &FileKind) -> bool {
        *role == FileKind::Plan
    }

    fn folders(layout: &Layout) -> Vec<&RepoPath> {
        layout.plan_folders()
    }

    fn at<S: Snapshot + ?Sized>(snapshot: &S, path: &RepoPath) -> Result<Option<Self>, ReadError> {
        Ok(read_text(snapshot, path)?.map(|text| Self {
            path: path.clone(),
            source: text.ok().and_then(|text| ImportRecord::read(&text)?.location(&text)),
        }))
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

/// Of an expectations file.
#[derive(Clone, Debug, Default)]
pub struct WishSummary {
    pub(crate) path: RepoPath,
    /// By its met wishes.
    pub(crate) cited: Cited,
    /// Whether a met wish has a proof or a budget. Any other holds as long as its criteria do.
    pub(crate) has_proof: bool,
}

impl Summary for WishSummary {
    fn has_role(role: &FileKind) -> bool {
        matches!(role, FileKind::Task(_, TaskFile::Expectations))
    }

    fn folders(layout: &Layout) -> Vec<&RepoPath> {
        layout.task_folders()
    }

    fn at<S: Snapshot + ?Sized>(snapshot: &S, path: &RepoPath) -> Result<Option<Self>, ReadError> {
        Ok(Document::<Expectations>::read(snapshot, path)?.map(|file| {
            let mut met = file.parsed.wishes.iter().filter(|wish| wish.status == WishStatus::Met);
            Self {
                path: path.clone(),
                cited: Cited::of(met.clone().flat_map(|wish| &wish.proof)),
                has_proof: met.any(|wish| wish.has_own_proof() || wish.stated_budget().is_some()),
            }
        }))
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

/// A summary of each such document, with no cache.
pub(crate) fn read_all<T: Summary, S: Snapshot + ?Sized>(
    snapshot: &S,
    layout: &Layout,
) -> Result<Vec<T>, ReadError> {
    let mut paths = Vec::new();
    for folder in T::folders(layout) {
        paths.extend(snapshot.list(folder)?);
    }
    paths.retain(|path| T::has_role(&layout.role(path)));
    paths.sort();
    Ok(parallel::each(&paths, |path| T::at(snapshot, path))?.flatten().collect())
}
