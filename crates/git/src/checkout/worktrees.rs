//! Adding and removing linked worktrees.

use std::ffi::OsStr;
use std::path::Path;

use super::command::Checkout;
use crate::Result;
use crate::scratch::check_out_submodules;

impl Checkout<'_> {
    /// Checks `commit` out in `folder`, on `branch`, which is created or moved there.
    pub fn add_worktree(self, folder: &Path, branch: &str, commit: &str) -> Result<()> {
        self.worktree_command(&["add", "-q", "-B", branch], folder, Some(commit))?;
        self.add_submodules(folder);
        Ok(())
    }

    /// Checks `commit` out in `folder`, on no branch.
    pub fn add_detached_worktree(self, folder: &Path, commit: &str) -> Result<()> {
        self.worktree_command(&["add", "-q", "--detach"], folder, Some(commit))?;
        self.add_submodules(folder);
        Ok(())
    }

    /// Gives the worktree in `folder` this checkout's submodules, which nothing in a sandbox could
    /// do. Work may not need them, so a failure leaves them empty.
    fn add_submodules(self, folder: &Path) {
        if let Err(error) = check_out_submodules(self.top(), folder) {
            log::debug!("not all submodules are checked out: {error}");
        }
    }

    /// Removes the worktree in `folder`, unless it has changes. Its branch stays.
    pub fn remove_worktree(self, folder: &Path) -> Result<()> {
        let worktree = Checkout::new(folder);
        // Git refuses any worktree with a submodule, even one that holds no work.
        let needs_force = worktree.path(".gitmodules").exists()
            && worktree.uncommitted_files()?.is_empty()
            && worktree.submodules_with_work()?.is_empty();
        let words: &[&str] = if needs_force { &["remove", "--force"] } else { &["remove"] };
        self.worktree_command(words, folder, None)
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
