//! Removing a run's worktree after `apply`, without losing anything that only it has.

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_git::Checkout;
use accord_project::inspect::bundle;
use accord_project::{Project, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::worktree::{Worktree, ignored};

/// The files of the worktree that git ignores, which were moved before it was removed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Saved {
    /// Where they are now.
    pub folder: PathBuf,
    /// A short list of their names.
    pub names: Vec<String>,
}

impl Saved {
    /// What was saved and where, as part of a sentence.
    pub fn describe(&self) -> String {
        let names = self.names.join(", ");
        let folder = self.folder.display();
        format!("what git ignores and so was not applied, in {folder}: {names}")
    }
}

/// What became of a worktree.
#[derive(Default)]
pub(super) struct Cleanup {
    pub(super) saved: Option<Saved>,
    /// Why the worktree is still there, if it is.
    pub(super) kept_because: Option<String>,
}

/// Removes the worktree if that is safe. Its branch stays. An error only means that it is kept.
pub(super) fn remove_worktree(project: &Project, tree: Worktree<'_>, has_ended: bool) -> Cleanup {
    let mut cleanup = Cleanup::default();
    let mut remove = || -> Result<()> {
        cleanup.kept_because = reason_to_keep(project, tree, has_ended)?;
        if cleanup.kept_because.is_none() {
            cleanup.saved = save_ignored(project.top()?, tree)?;
            Checkout::new(project.top()?).remove_worktree(tree.git.top())?;
        }
        Ok(())
    };
    if tree.git.top().exists()
        && let Err(error) = remove()
    {
        cleanup.kept_because = Some(error.message);
    }
    cleanup
}

/// Whether the worktree has exactly the approved commit.
pub(super) fn is_as_approved(tree: Worktree<'_>) -> bool {
    tree.git.exists()
        && tree.git.head().is_ok_and(|head| head == tree.commit)
        && tree.git.uncommitted_files().is_ok_and(|paths| paths.is_empty())
}

fn reason_to_keep(
    project: &Project,
    tree: Worktree<'_>,
    has_ended: bool,
) -> Result<Option<String>> {
    Ok(if !has_ended {
        Some("the run has a pull request still to open".into())
    } else if !is_as_approved(tree) {
        Some("it has changes from after the approval, which were not applied".into())
    } else {
        undelivered_document(project, tree)?
            .map(|path| format!("git ignores {path}, so the run's version of it is only there"))
    })
}

/// A document that git ignores and the run has changed.
fn undelivered_document(project: &Project, tree: Worktree<'_>) -> Result<Option<RepoPath>> {
    let Some(name) = tree.start.goal.document() else { return Ok(None) };
    let work = project.open_checkout(tree.git.top())?;
    let found = bundle::find(&work, name)?;
    for path in found.task_files.into_iter().chain([found.spec_path]) {
        if !tree.git.is_tracked(path.as_str())? && work.read(&path)? != project.read(&path)? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// Moves out the ignored files of which the user's checkout has no equal copy.
fn save_ignored(checkout: &Path, tree: Worktree<'_>) -> Result<Option<Saved>> {
    let git = tree.git;
    let is_in_checkout = |file: &PathBuf| {
        let own = git.path(file);
        let theirs = checkout.join(file);
        let size = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        size(&own).is_some_and(|bytes| size(&theirs) == Some(bytes))
            && fs::read(own).is_ok_and(|own| fs::read(theirs).is_ok_and(|theirs| theirs == own))
    };
    let mut found = ignored::list(git)?;
    found.retain(|it| !it.files.iter().all(is_in_checkout));
    found.extend(ignored::histories_of(git, &git.changed_between(&tree.start.base, tree.commit)?));
    if found.is_empty() {
        return Ok(None);
    }
    Ok(Some(Saved { folder: ignored::save(git, &found)?, names: ignored::names(&found) }))
}
