//! A worktree for one piece of work.

use std::path::Path;

use accord_git::Checkout;
use accord_project::{Error, Result};
use tempfile::TempDir;

/// A checkout of one commit in a temporary folder, which is removed when this is dropped.
pub(crate) struct TemporaryWorktree<'a> {
    repository: Checkout<'a>,
    folder: TempDir,
}

impl<'a> TemporaryWorktree<'a> {
    pub(crate) fn new(repository: Checkout<'a>, commit: &str) -> Result<Self> {
        let folder = temporary_folder()?;
        repository.add_detached_worktree(folder.path(), commit)?;
        Ok(Self { repository, folder })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for TemporaryWorktree<'_> {
    fn drop(&mut self) {
        self.repository.discard_worktree(self.folder.path());
    }
}

/// A new folder, which is removed when the result is dropped.
pub(crate) fn temporary_folder() -> Result<TempDir> {
    let failed = Error::failed("cannot make a temporary folder", "check TMPDIR");
    tempfile::tempdir().map_err(|error| failed.because(error))
}
