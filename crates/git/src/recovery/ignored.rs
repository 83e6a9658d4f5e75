//! Keeping the user's ignored files, such as `.env`, safe from a merge.
//!
//! A merge writes over ignored files without asking, and undoing it deletes them. So they are saved
//! first. A hard link is enough where the disk allows one, since git replaces a file and never
//! edits it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_gate::Snapshot;
use git2::Oid;

use crate::{Disk, Error, Files, Repo, Result};

/// The folder of saved files, in the work tree's git directory. The hook script knows this name
/// too.
const SAVED: &str = "accord-ignored";

/// Ignored files of the user's, of which accord has kept a copy.
pub struct SavedFiles {
    /// Their paths in the work tree, which they also have below `folder`.
    pub paths: Vec<RepoPath>,
    /// The folder that holds the copies.
    pub folder: PathBuf,
}

impl Repo {
    fn saved_folder(&self) -> PathBuf {
        self.git_dir().join(SAVED)
    }

    /// Each saved file's path, its copy, and its place in the work tree.
    fn saved(&self) -> Result<Vec<(RepoPath, PathBuf, PathBuf)>> {
        let folder = self.saved_folder();
        let Some(top) = self.work_tree().filter(|_| folder.is_dir()) else { return Ok(Vec::new()) };
        let listing = Disk(self.git_dir().to_owned()).list(&RepoPath::listed(SAVED));
        let listing = listing.map_err(|error| Error::io("list", &folder, error.to_string()))?;
        let paths = listing.iter().filter_map(|path| Some(path.as_str().split_once('/')?.1));
        Ok(paths.map(|path| (RepoPath::listed(path), folder.join(path), top.join(path))).collect())
    }

    /// The paths that `incoming` has and `head` lacks.
    fn added(&self, head: Oid, incoming: Oid) -> Result<Vec<RepoPath>> {
        let head = Files::of_commit(self, head)?;
        let mut added = Vec::new();
        for path in Files::of_commit(self, incoming)?.changed_from(&head)? {
            added.extend(head.file_entry(&path)?.is_none().then_some(path));
        }
        Ok(added)
    }

    /// Saves the ignored files that are in the way of merging `incoming` into `head`.
    pub fn save_ignored(&self, head: Oid, incoming: Oid) -> Result<()> {
        let Some(top) = self.work_tree() else { return Ok(()) };
        let tracked = Files::of_commit(self, head)?;
        let changed = Files::of_commit(self, incoming)?.changed_from(&tracked)?;
        let taken: BTreeSet<RepoPath> =
            changed.iter().filter_map(|path| in_the_way(top, path)).collect();
        // Most merges end here, without a call of git.
        let is_own = |path: &&RepoPath| {
            top.join(path.as_str()).is_dir() || !tracked.has(path).unwrap_or_default()
        };
        let taken: Vec<&RepoPath> = taken.iter().filter(is_own).collect();
        // Few enough for one command line.
        for paths in taken.chunks(200) {
            for path in self.ignored_files(paths)? {
                let own = top.join(path.as_str());
                let copy = self.saved_folder().join(path.as_str());
                // Git lists a repository of its own as one folder, and does not replace that.
                if !path.as_str().ends_with('/') && copy.symlink_metadata().is_err() {
                    link(&own, &copy).map_err(|error| Error::io("save", &own, error))?;
                }
            }
        }
        Ok(())
    }

    /// Puts back each saved file whose place is free.
    pub fn restore_ignored(&self) -> Result<Vec<RepoPath>> {
        let (Some(top), saved) = (self.work_tree(), self.saved()?) else { return Ok(Vec::new()) };
        let count = saved.len();
        let mut restored = Vec::new();
        for (path, copy, own) in saved {
            if in_the_way(top, &path).is_none() {
                move_file(&copy, &own)?;
                restored.push(path);
            }
        }
        if restored.len() == count {
            self.remove_saved_folder()?;
        }
        Ok(restored)
    }

    /// The saved files that something else has replaced in the work tree.
    pub fn replaced_ignored(&self) -> Result<Option<SavedFiles>> {
        let replaced = self.saved()?.into_iter().filter(|(_, copy, own)| !is_same(copy, own));
        let paths: Vec<RepoPath> = replaced.map(|(path, ..)| path).collect();
        Ok((!paths.is_empty()).then(|| SavedFiles { paths, folder: self.saved_folder() }))
    }

    /// Once the merge is over, moves the files that it replaced to a folder where they stay for
    /// good.
    pub fn keep_replaced_ignored(&self) -> Result<Option<SavedFiles>> {
        let mut replaced = self.replaced_ignored()?;
        if let Some(SavedFiles { paths, folder }) = &mut replaced {
            let kept = self.state_dir().join("replaced");
            let mut folders = (1_u32..).map(|number| kept.join(number.to_string()));
            let free = folders.find(|folder| !folder.exists()).unwrap_or_default();
            for path in paths.iter().map(RepoPath::as_str) {
                move_file(&folder.join(path), &free.join(path))?;
            }
            *folder = free;
        }
        self.remove_saved_folder()?;
        Ok(replaced)
    }

    fn remove_saved_folder(&self) -> Result<()> {
        match fs::remove_dir_all(self.saved_folder()) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Error::io("remove", &self.saved_folder(), error))
            }
            _ => Ok(()),
        }
    }

    /// The ignored paths at which going from `before` to `after` has written a file.
    pub fn ignored_and_added(&self, before: Oid, after: Oid) -> Result<Vec<RepoPath>> {
        self.ignored_among(&self.added(before, after)?)
    }
}

/// What git must remove to write `path`: whatever is there, or a file where it needs a folder.
fn in_the_way(top: &Path, path: &RepoPath) -> Option<RepoPath> {
    let mut reached = RepoPath::listed("");
    for part in path.parts() {
        reached = reached.join(part);
        if !top.join(reached.as_str()).symlink_metadata().ok()?.is_dir() {
            break;
        }
    }
    Some(reached)
}

fn is_same(one: &Path, other: &Path) -> bool {
    if one.is_symlink() || other.is_symlink() {
        return fs::read_link(one).ok() == fs::read_link(other).ok();
    }
    crate::have_same_bytes(one, other)
}

fn link(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    if let Ok(target) = fs::read_link(from) {
        return accord_os::symlink(&target, to);
    }
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
}

fn move_file(from: &Path, to: &Path) -> Result<()> {
    link(from, to)
        .and_then(|()| fs::remove_file(from))
        .map_err(|error| Error::io("move", from, error))
}
