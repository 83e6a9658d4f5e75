//! What a spec or a PRD refers to: enough to tell whether a change concerns it without reading it.

use accord_formats::plan::Receipt;
use accord_formats::plan::folder::Location;
use accord_formats::spec::{CriterionStatus, Evidence, Spec};
use accord_formats::{RepoPath, TaskId};

use crate::{Document, Layout, ReadError, Role, Snapshot, read_text};

/// What an index says of one document, in a form that a cache can keep.
pub trait Summary: Clone + Default + Send + Sync {
    const ROLE: Role;

    fn folders(layout: &Layout) -> Vec<&RepoPath>;

    /// `None` if no such document is at `path`.
    fn at<S: Snapshot + ?Sized>(snapshot: &S, path: &RepoPath) -> Result<Option<Self>, ReadError>;

    fn path(&self) -> &RepoPath;

    /// Its values, each with a letter for its field. No value has a NUL.
    fn fields(&self) -> impl Iterator<Item = (char, &str)>;

    /// Takes back one of [`Self::fields`]. `None` if it is not one.
    fn set(&mut self, field: char, value: &str) -> Option<()>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpecSummary {
    pub path: RepoPath,
    pub task: Option<TaskId>,
    pub prd: Option<RepoPath>,
    /// The files that finished criteria cite.
    pub(crate) cites: Vec<RepoPath>,
    /// The tests that finished criteria cite with no path.
    pub(crate) names: Vec<String>,
    /// The files that the spec lists, while it is unfinished.
    pub(crate) claims: Vec<RepoPath>,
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
        let (mut cites, mut names) = (Vec::new(), Vec::new());
        for evidence in finished.flat_map(|row| &row.evidence) {
            cites.extend(evidence.path().cloned());
            if let Evidence::Name(name) = evidence {
                names.push(name.clone());
            }
        }
        cites.sort();
        cites.dedup();
        let is_open = spec.criteria.iter().any(|row| !crate::coverage::is_claimed(row));
        let claims = if is_open { spec.files.clone() } else { Vec::new() };
        let (task, prd) = (spec.task.clone(), spec.prd.clone());
        Self { path: path.clone(), task, prd, cites, names, claims }
    }
}

impl Summary for SpecSummary {
    const ROLE: Role = Role::Spec;

    fn folders(layout: &Layout) -> Vec<&RepoPath> {
        layout.spec_folders()
    }

    fn at<S: Snapshot + ?Sized>(snapshot: &S, path: &RepoPath) -> Result<Option<Self>, ReadError> {
        Self::read(snapshot, path)
    }

    fn path(&self) -> &RepoPath {
        &self.path
    }

    fn fields(&self) -> impl Iterator<Item = (char, &str)> {
        std::iter::once(('s', self.path.as_str()))
            .chain(self.task.iter().map(|id| ('t', id.as_str())))
            .chain(self.prd.iter().map(|path| ('p', path.as_str())))
            .chain(self.cites.iter().map(|path| ('c', path.as_str())))
            .chain(self.names.iter().map(|name| ('n', name.as_str())))
            .chain(self.claims.iter().map(|path| ('l', path.as_str())))
    }

    fn set(&mut self, field: char, value: &str) -> Option<()> {
        match field {
            's' => self.path = RepoPath::listed(value),
            't' => self.task = Some(value.parse().ok()?),
            'p' => self.prd = Some(RepoPath::listed(value)),
            'c' => self.cites.push(RepoPath::listed(value)),
            'n' => self.names.push(value.to_owned()),
            'l' => self.claims.push(RepoPath::listed(value)),
            _ => return None,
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
    const ROLE: Role = Role::Plan;

    fn folders(layout: &Layout) -> Vec<&RepoPath> {
        layout.plan_folders()
    }

    fn at<S: Snapshot + ?Sized>(snapshot: &S, path: &RepoPath) -> Result<Option<Self>, ReadError> {
        Ok(read_text(snapshot, path)?.map(|text| Self {
            path: path.clone(),
            source: text.ok().and_then(|text| Receipt::read(&text)?.location(&text)),
        }))
    }

    fn path(&self) -> &RepoPath {
        &self.path
    }

    fn fields(&self) -> impl Iterator<Item = (char, &str)> {
        let source = self.source.iter().map(|source| match source {
            Location::File(path) => ('f', path.as_str()),
            Location::Folder(path) => ('d', path.as_str()),
        });
        std::iter::once(('p', self.path.as_str())).chain(source)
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
