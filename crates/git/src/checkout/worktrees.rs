//! Adding and removing linked worktrees.

use std::ffi::OsStr;
use std::path::Path;

use super::command::Checkout;
use crate::Result;

impl Checkout<'_> {
    /// Checks `commit` out in `folder`, on `branch`, which is created or moved there.
    pub fn add_worktree(self, folder: &Path, branch: &str, commit: &str) -> Result<()> {
        self.worktree_command(&["add", "-q", "-B", branch], folder, Some(commit))
    }

    /// Checks `commit` out in `folder`, on no branch.
    pub fn add_detached_worktree(self, folder: &Path, commit: &str) -> Result<()> {
        self.worktree_command(&["add", "-q", "--detach"], folder, Some(commit))
    }

    /// Removes the worktree in `folder`, unless it has changes. Its branch stays.
    pub fn remove_worktree(self, folder: &Path) -> Result<()> {
        self.worktree_command(&["remove"], folder, None)
    }

    /// Removes the worktree in `folder` with all its changes, if git knows of one there.
    pub fn discard_worktree(self, folder: &Path) {
        let _ = self.worktree_command(&["remove", "--force", "--force"], folder, None);
    }

    fn worktree_command(self, words: &[&str], folder: &Path, commit: Option<&str>) -> Result<()> {
        let mut args: Vec<&OsStr> = ["worktree"].iter().chain(words).map(OsStr::new).collect();
        args.push(folder.as_os_str());
        args.extend(commit.map(OsStr::new));
        self.git(&args).map(drop)
    }
}
