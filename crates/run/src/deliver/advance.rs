//! Moving the user's checkout to a commit, so that a kill or a full disk leaves each file whole.
//!
//! Git writes files in place. So they are first written elsewhere and renamed into place, and git
//! is left what a rename cannot do: deleting, and turning a file into a folder or the reverse.

use std::fs;
use std::path::{Path, PathBuf};

use accord_git::{GitOptions, move_file, write_atomically};
use accord_project::{Error, Result};

use super::combine::Combined;
use crate::journal::Journal;
use crate::worktree::Checkout;

/// Files first and then the branch, as git does it: after a crash between the two, the files are
/// the run's own, and the next attempt goes through.
pub(super) fn advance(
    here: Checkout<'_>,
    journal: &Journal,
    (branch, head): (&str, &str),
    Combined { commit, superseded }: &Combined,
) -> Result<()> {
    let id = &journal.id;
    let index = here.git_path("index")?;
    let saved_index = fs::read(&index).map_err(|error| {
        Error::cannot(format!("cannot read {}: {error}", index.display()), "run `git status`")
    })?;
    let unchanged = |error: Error| match write_atomically(&index, &saved_index) {
        Ok(()) => Error::refused(format!("nothing was changed: {}", error.message), error.help),
        Err(_) => error,
    };
    let cut_off = |error: Error| {
        let message = format!("{id} is applied only in part: {}", error.message);
        Error::cannot(message, format!("mend the cause, then finish it: accord apply {id}"))
    };
    let before = here.tree_with(head, superseded, None)?;
    let prepare = |from, to| Switch::prepare(here, journal.folder.join("applying"), from, to);
    let forth = stage(here, &before, superseded).and_then(|()| prepare(&before, commit));
    forth.map_err(unchanged)?.carry_out().map_err(cut_off)?;

    let name = format!("refs/heads/{branch}");
    let reason = format!("apply {id}");
    let manner = GitOptions { with_hooks: true, ..GitOptions::default() };
    let moved = here.git_in(manner, &["update-ref", "-m", &reason, &name, commit, head]);
    moved.map(drop).map_err(|error| match prepare(commit, &before).and_then(Switch::carry_out) {
        Ok(()) => unchanged(error),
        Err(_) => cut_off(error),
    })
}

/// Has the index say what `tree` says of `paths`, which are so on disk.
fn stage(here: Checkout<'_>, tree: &str, paths: &[String]) -> Result<()> {
    here.git_on(paths, None, &["reset", "-q", tree])?;
    here.git(&["update-index", "-q", "--unmerged", "--refresh"]).map(drop)
}

/// A change of the checkout from one tree to another, to which git has no objection.
struct Switch<'a> {
    here: Checkout<'a>,
    from: &'a str,
    to: &'a str,
    /// The files that lie ready in `folder`.
    ready: Vec<String>,
    folder: PathBuf,
}

impl<'a> Switch<'a> {
    /// Takes nearly all the disk space that is needed, and changes nothing.
    fn prepare(here: Checkout<'a>, folder: PathBuf, from: &'a str, to: &'a str) -> Result<Self> {
        let mut ready = here.between_as("A", from, to)?;
        // Such as a file whose name changes only in case, where the disk ignores case.
        ready.retain(|path| here.0.join(path).symlink_metadata().is_err());
        ready.extend(here.between_as("M", from, to)?);
        // The files would be converted by the checkout's attributes, and not by the new ones.
        if here.between(from, to)?.iter().any(|path| Path::new(path).ends_with(".gitattributes")) {
            ready.clear();
        }
        let switch = Self { here, from, to, ready, folder };
        switch.clear();
        here.export(to, &switch.ready, &switch.folder)?;
        here.git(&["read-tree", "-m", "-u", "--dry-run", from, to])?;
        Ok(switch)
    }

    fn carry_out(self) -> Result<()> {
        let placed: Vec<String> = self.ready.iter().filter(|it| self.place(it)).cloned().collect();
        stage(self.here, self.to, &placed)?;
        self.here.git(&["read-tree", "-m", "-u", self.from, self.to]).map(drop)
    }

    /// False leaves the file to git: a submodule, one behind a link, or one on another disk.
    fn place(&self, path: &str) -> bool {
        let source = self.folder.join(path);
        let target = self.here.0.join(path);
        let is_folder = |path: &Path| path.symlink_metadata().map(|it| it.is_dir());
        let mut above = target.ancestors().skip(1).take_while(|folder| *folder != self.here.0);
        above.all(|folder| is_folder(folder).unwrap_or(true))
            && !is_folder(&source).unwrap_or(true)
            && move_file(&source, &target).is_ok()
    }

    fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Drop for Switch<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}
