//! Finding documents in a snapshot, and reading them.

use accord_formats::contract::Contract;
use accord_formats::expectations::Expectations;
use accord_formats::review::{Marker, can_have_markers, markers};
use accord_formats::spec::Spec;
use accord_formats::task::{TaskFile, request_digest};
use accord_formats::{RepoPath, TaskId};

use super::document::{Document, Format};
use super::layout::{Layout, TaskRef};
use super::snapshot::{Content, ReadError, Snapshot, read_text};

/// A source file that is larger than this is not searched for review markers.
pub(crate) const MAX_SCANNED_BYTES: u64 = 64 << 20;

impl<T: Format> Document<T> {
    /// Reads and parses the file at `path`. `None` if there is none.
    ///
    /// A file that is not readable text gives an empty document with that one problem.
    pub fn read<S: Snapshot + ?Sized>(
        snapshot: &S,
        path: &RepoPath,
    ) -> Result<Option<Self>, ReadError> {
        Ok(read_text(snapshot, path)?.map(|text| Self::from_decoded(path, text)))
    }
}

impl Document<Spec> {
    /// What approving the spec would bind: its own terms, and its task's wishes and request.
    pub fn contract(&self, layout: &Layout, files: &dyn Snapshot) -> Result<Contract, ReadError> {
        let task =
            self.parsed.task.as_ref().map(|id| layout.find_task(files, id)).transpose()?.flatten();
        let Some(task) = task else { return Ok(Contract::of(&self.parsed, &[], None)) };
        // Every clone must find the same contract, so what git ignores is no part of it.
        let shared = |kind| Some(task.file(kind)).filter(|path| !files.is_ignored(path));
        let wishes =
            shared(TaskFile::Expectations).map(|path| Document::<Expectations>::read(files, &path));
        let request = shared(TaskFile::Request).map(|path| read_text(files, &path));
        let wishes = wishes.transpose()?.flatten();
        let request = request.transpose()?.flatten();
        let request = request.and_then(Result::ok);
        let wishes = wishes.as_ref().map_or(&[][..], |file| &file.parsed.wishes);
        Ok(Contract::of(&self.parsed, wishes, request.as_ref().and_then(request_digest)))
    }
}

impl TaskRef {
    /// Whether `snapshot` has any of the task's files.
    pub(crate) fn exists_in(&self, snapshot: &dyn Snapshot) -> Result<bool, ReadError> {
        for kind in TaskFile::ALL {
            if snapshot.has(&self.file(kind))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Layout {
    /// The task with this ID: directly in a tasks folder, or else in a subfolder of one.
    pub fn find_task(
        &self,
        snapshot: &dyn Snapshot,
        id: &TaskId,
    ) -> Result<Option<TaskRef>, ReadError> {
        for folder in self.task_folders() {
            let usual = TaskRef { name: id.to_string(), folder: folder.clone() };
            if usual.exists_in(snapshot)? {
                return Ok(Some(usual));
            }
        }
        Ok(snapshot.tasks(self)?.iter().find(|task| task.has_id(id)).cloned())
    }
}

/// The review markers in a file. One that is absent, a link or too large has none.
pub(crate) fn read_markers(
    files: &dyn Snapshot,
    path: &RepoPath,
) -> Result<Vec<Marker>, ReadError> {
    if !can_have_markers(path) {
        return Ok(Vec::new());
    }
    Ok(match files.read(path, MAX_SCANNED_BYTES)? {
        Some(Content::Bytes(bytes)) => markers(path, &bytes),
        _ => Vec::new(),
    })
}
