//! Moving the user's checkout to a commit, so that a kill or a full disk leaves each file whole.
//!
//! Git writes files in place. So they are first written elsewhere and renamed into place, and git
//! is left what a rename cannot do: deleting, and turning a file into a folder or the reverse.

use std::fs;
use std::path::{Path, PathBuf};

use accord_git::{ChangeKind, Checkout, move_file, write_atomically};
use accord_project::{Error, Result};

use super::combine::Combined;
use crate::local::Journal;

/// Moves `branch` and the checkout from `head` to the combined commit. Files come first and then
/// the branch, as in git: after a crash between the two, the files are the run's own, and the next
/// attempt goes through.
pub(super) fn advance(
    checkout: Checkout<'_>,
    journal: &Journal,
    branch: &str,
    head: &str,
    Combined { commit, superseded }: &Combined,
) -> Result<()> {
    let id = &journal.id;
    let index = checkout.git_path("index")?;
    let saved_index = fs::read(&index).map_err(|error| {
        Error::failed(format!("cannot read {}: {error}", index.display()), "run `git status`")
            .caused_by(error)
    })?;
    let unchanged = |error: Error| match write_atomically(&index, &saved_index) {
        Ok(()) => Error::refused("nothing was changed", error.help.clone()).because(error),
        Err(_) => error,
    };
    let half_done = |error: Error| {
        let help = format!("fix the cause, then finish it: accord apply {id}");
        Error::failed(format!("{id} is applied only in part"), help).because(error)
    };
    let before = checkout.tree_with(head, superseded, None)?;
    let prepare =
        |from, to| TreeChange::prepare(checkout, journal.folder.join("applying"), from, to);
    let staged = checkout.stage_from(&before, superseded).map_err(Error::from);
    staged
        .and_then(|()| prepare(&before, commit))
        .map_err(unchanged)?
        .carry_out()
        .map_err(half_done)?;

    let moved = checkout.move_branch(branch, head, commit, &format!("apply {id}"));
    moved.map_err(Error::from).map_err(|error| {
        match prepare(commit, &before).and_then(TreeChange::carry_out) {
            Ok(()) => unchanged(error),
            Err(_) => half_done(error),
        }
    })
}

/// A change of the checkout from one tree to another, which has passed git's dry run.
struct TreeChange<'a> {
    checkout: Checkout<'a>,
    from: &'a str,
    to: &'a str,
    /// The files that are already written to `folder`.
    ready: Vec<String>,
    folder: PathBuf,
}

impl<'a> TreeChange<'a> {
    /// Takes nearly all the disk space that is needed, and changes nothing.
    fn prepare(
        checkout: Checkout<'a>,
        folder: PathBuf,
        from: &'a str,
        to: &'a str,
    ) -> Result<Self> {
        let mut ready = checkout.changes_of_kind(ChangeKind::Added, from, to)?;
        // A new file can be there already: if only its letter case changes, and the disk ignores
        // case.
        ready.retain(|path| checkout.path(path).symlink_metadata().is_err());
        ready.extend(checkout.changes_of_kind(ChangeKind::Modified, from, to)?);
        // The files would be converted by the checkout's attributes, and not by the new ones.
        if checkout
            .changed_between(from, to)?
            .iter()
            .any(|path| Path::new(path).ends_with(".gitattributes"))
        {
            ready.clear();
        }
        let change = Self { checkout, from, to, ready, folder };
        change.clear();
        checkout.export(to, &change.ready, &change.folder)?;
        checkout.check_switch_trees(from, to)?;
        Ok(change)
    }

    fn carry_out(self) -> Result<()> {
        let placed: Vec<String> = self.ready.iter().filter(|it| self.place(it)).cloned().collect();
        self.checkout.stage_from(self.to, &placed)?;
        Ok(self.checkout.switch_trees(self.from, self.to)?)
    }

    /// Renames a file into place. False leaves it to git: a submodule, one behind a link, or one on
    /// another disk.
    fn place(&self, path: &str) -> bool {
        let source = self.folder.join(path);
        let target = self.checkout.path(path);
        let is_folder = |path: &Path| path.symlink_metadata().map(|it| it.is_dir());
        let mut above =
            target.ancestors().skip(1).take_while(|folder| *folder != self.checkout.top());
        above.all(|folder| is_folder(folder).unwrap_or(true))
            && !is_folder(&source).unwrap_or(true)
            && move_file(&source, &target).is_ok()
    }

    fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Drop for TreeChange<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}
