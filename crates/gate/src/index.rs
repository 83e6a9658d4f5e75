//! What a spec refers to: enough to tell whether a change concerns it without reading it.

use accord_formats::spec::{CriterionStatus, Evidence, Spec};
use accord_formats::{RepoPath, TaskId};
use serde::{Deserialize, Serialize};

use crate::{Document, ReadError, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        let Some(document) =
            Document::<Spec>::read(snapshot, path)?.filter(|d| !d.is_folder_guide())
        else {
            return Ok(None);
        };
        let spec = document.parsed;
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
        let claims = if is_open { spec.files } else { Vec::new() };
        Ok(Some(Self { path: path.clone(), task: spec.task, prd: spec.prd, cites, names, claims }))
    }
}
