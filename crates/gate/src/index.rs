//! What a spec refers to: enough to tell whether a change concerns it without reading it.

use accord_formats::spec::{CriterionStatus, Evidence, Spec};
use accord_formats::{RepoPath, TaskId};

use crate::{Document, ReadError, Snapshot};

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

    /// Its values, each with a letter for its field. No value has a NUL.
    pub fn fields(&self) -> impl Iterator<Item = (char, &str)> {
        std::iter::once(('s', self.path.as_str()))
            .chain(self.task.iter().map(|id| ('t', id.as_str())))
            .chain(self.prd.iter().map(|path| ('p', path.as_str())))
            .chain(self.cites.iter().map(|path| ('c', path.as_str())))
            .chain(self.names.iter().map(|name| ('n', name.as_str())))
            .chain(self.claims.iter().map(|path| ('l', path.as_str())))
    }

    /// Takes back one of [`Self::fields`]. `None` if it is not one.
    pub fn set(&mut self, field: char, value: &str) -> Option<()> {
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
