//! Giving a person's clone the worktree of a shared run, as the workers have left it.

use accord_engine::State;
use accord_project::{Project, Result};

use super::mirror::Mirror;
use super::recovery;
use crate::worktree::Worktree;

/// Creates the worktree, or brings it to the run's commit with the person's edits on top.
pub(super) fn refresh(
    source: &Project,
    mirror: &Mirror,
    tree: Worktree<'_>,
    state: &State,
) -> Result<()> {
    mirror.import_receipts(source)?;
    let git = tree.git;
    let before = mirror.checked_out()?;
    let is_current = before.as_deref() == Some(tree.commit);
    if is_current && git.exists() {
        return Ok(());
    }
    recovery::repair(source, tree, state)?;
    if is_current || !git.exists() {
        return Ok(());
    }
    let old = tree.commit_all("Keep a person's edits")?;
    let before = before.unwrap_or_else(|| old.clone());
    let mut edited = git.changed_between(&before, &old)?;
    if !git.contains(tree.commit, &old)? {
        git.set_ref(&format!("refs/accord/undone/{}/{old:.12}", tree.start.run), &old)?;
    }
    git.reset_hard(tree.commit)?;
    // A decision that never reached the remote was about a version that is gone.
    edited.retain(|path| !tree.is_record(path));
    if !edited.is_empty() {
        git.reapply(&before, &git.tree_with(&before, &edited, Some(&old))?)?;
    }
    mirror.set_checked_out(tree.commit)
}
