//! Creating a run's worktree, and repairing what a crash has left of it.

use std::fs::{self, File};

use accord_engine::{State, Step};
use accord_git::Checkout;
use accord_project::{Project, Result};

use super::lock::lock_file;
use crate::worktree::{Worktree, ignored};

/// Creates the worktree at the run's base. No step has worked in it, so an older one can go.
pub(super) fn create(source: &Project, tree: Worktree<'_>) -> Result<()> {
    let _lock = lock_worktrees(source)?;
    let _ = fs::remove_dir_all(tree.git.top());
    check_out(source, tree, &tree.start.base)
}

/// Clears stale locks and puts hidden files back. A worktree that is gone is made from its branch.
pub(super) fn repair(source: &Project, tree: Worktree<'_>, state: &State) -> Result<()> {
    if state.progress.step == Step::Open && !state.work.has_begun() {
        return Ok(());
    }
    if tree.git.exists() {
        // The process may have died while the checks ran without the ignored files.
        ignored::unhide(tree.git)?;
        return tree.clear_locks();
    }
    let _lock = lock_worktrees(source)?;
    let tip =
        Checkout::new(source.top()?).read_ref(&format!("refs/heads/{}", tree.start.branch))?;
    check_out(source, tree, tip.as_deref().unwrap_or(tree.commit))
}

fn check_out(source: &Project, tree: Worktree<'_>, commit: &str) -> Result<()> {
    let repository = Checkout::new(source.top()?);
    repository.discard_worktree(tree.git.top());
    Ok(repository.add_worktree(tree.git.top(), &tree.start.branch, commit)?)
}

/// Git cannot add two worktrees at once.
fn lock_worktrees(source: &Project) -> Result<File> {
    lock_file(&source.state_dir().join("worktrees.lock"))
}
