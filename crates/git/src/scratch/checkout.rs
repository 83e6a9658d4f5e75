//! Making the scratch checkout, and writing files in it.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use accord_formats::RepoPath;
use git2::Oid;

use super::dependencies;
use super::lock::{PREFIX, ScratchLock, git};
use crate::disk::write_unsynced;
use crate::{Error, Result};

impl<'r> ScratchLock<'r> {
    /// Checks `commit` out in a new temporary folder, with the user's submodules and installed
    /// dependencies.
    pub fn check_out(self, commit: Oid) -> Result<Scratch<'r>> {
        let temporary_folder = self.temporary_folder()?;
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir_in(&temporary_folder)
            .map_err(|error| Error::io("create a folder in", &temporary_folder, error))?;
        crate::write_cache(&self.pointer_file(), folder.path().to_string_lossy().as_bytes())?;
        let name = self.repo.work_tree().and_then(Path::file_name).unwrap_or("checkout".as_ref());
        let root = folder.keep().join(name);
        let scratch = Scratch { lock: self, root, written_since: Cell::new(None) };
        scratch.begin_writing()?;
        let repo = scratch.lock.repo;
        let root = &scratch.root;
        let commit = commit.to_string();
        let add = ["worktree", "add", "--quiet", "--detach"].map(OsStr::new);
        scratch.lock.git(&[&add[..], &[root.as_os_str(), commit.as_ref()]].concat())?;
        if let Some(top) = repo.work_tree() {
            check_out_submodules(top, root)?;
            dependencies::link_into(repo, top, root)?;
        }
        Ok(scratch)
    }
}

/// A temporary checkout, which is removed when this value is dropped.
pub struct Scratch<'r> {
    lock: ScratchLock<'r>,
    root: PathBuf,
    /// When the first file was written that no build has seen.
    written_since: Cell<Option<SystemTime>>,
}

impl Scratch<'_> {
    /// The checkout's top folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Replaces a file, or with `None` removes it. A link in its way is removed, not followed.
    pub fn put(&self, path: &RepoPath, content: Option<&[u8]>, is_executable: bool) -> Result<()> {
        self.begin_writing()?;
        let mut full = self.root.clone();
        for part in path.parts() {
            if [".", "..", ".git"].contains(&part) {
                return Err(Error::new(format!("{path} is no path in a checkout"), "remove it"));
            }
            full.push(part);
            if fs::symlink_metadata(&full).is_ok_and(|found| !found.is_dir()) {
                fs::remove_file(&full).map_err(|error| Error::io("remove", &full, error))?;
            }
        }
        let Some(bytes) = content else { return Ok(()) };
        if full.is_dir() {
            fs::remove_dir_all(&full).map_err(|error| Error::io("remove", &full, error))?;
        }
        write_unsynced(&full, bytes, is_executable)
    }

    /// The folder in which cargo is to build. Cargo rebuilds only sources that are newer than its
    /// last build, so the folder is emptied if a coarse or reset clock could hide a write.
    pub fn build_cache(&self) -> Result<PathBuf> {
        let cache = self.lock.state.join("target");
        if self.written_since.take().is_some_and(|since| has_build_since(&cache, since, 3)) {
            fs::remove_dir_all(&cache).map_err(|error| Error::io("remove", &cache, error))?;
        }
        Ok(cache)
    }

    /// The search paths, such as `PATH`, that must change for a test to find this checkout's code.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        dependencies::environment(self.lock.repo.work_tree(), &self.root)
    }

    /// Notes the time by the disk's own clock, before the first write since the last build.
    fn begin_writing(&self) -> Result<()> {
        if self.written_since.get().is_none() {
            let stamp = self.root.with_file_name(".accord-stamp");
            let now = fs::write(&stamp, "now").and_then(|()| fs::metadata(&stamp)?.modified());
            self.written_since.set(Some(now.map_err(|error| Error::io("write", &stamp, error))?));
        }
        Ok(())
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        self.lock.remove_checkout();
    }
}

/// Whether cargo has built anything below `folder` at or after `since`. It dates a build by the
/// files in `[TRIPLE/]PROFILE/.fingerprint/UNIT/`, or in newer versions in
/// `[TRIPLE/]PROFILE/build/PACKAGE/HASH/fingerprint/`.
fn has_build_since(folder: &Path, since: SystemTime, depth: usize) -> bool {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let is_late = |file: fs::DirEntry| {
        file.metadata().and_then(|found| found.modified()).is_ok_and(|time| time >= since)
    };
    let older = entries(&folder.join(".fingerprint")).map(|unit| unit.path());
    let packages = entries(&folder.join("build")).flat_map(|package| entries(&package.path()));
    let mut units = older.chain(packages.map(|unit| unit.path().join("fingerprint")));
    if folder.join("build").is_dir() || folder.join(".fingerprint").is_dir() {
        return units.any(|unit| entries(&unit).any(is_late));
    }
    depth > 1 && entries(folder).any(|entry| has_build_since(&entry.path(), since, depth - 1))
}

/// Clones each submodule from the user's copy in `top`, at the commit that `root` records. One that
/// the user lacks stays empty.
pub(crate) fn check_out_submodules(top: &Path, root: &Path) -> Result<()> {
    if !root.join(".gitmodules").exists() {
        return Ok(());
    }
    let listing = git(root, &["ls-files", "-z", "--stage"])?;
    for record in listing.split('\0') {
        let link = record.strip_prefix("160000 ").and_then(|rest| rest.split_once(" 0\t"));
        let Some((commit, path)) = link else { continue };
        let theirs = top.join(path);
        let ours = root.join(path);
        if theirs.join(".git").exists() {
            let clone = ["clone", "--quiet", "--shared", "--no-checkout"].map(OsStr::new);
            git(root, &[&clone[..], &[theirs.as_os_str(), ours.as_os_str()]].concat())?;
            // Left at another commit, the clone would look like a change to the submodule.
            git(&ours, &["checkout", "--quiet", "--detach", commit])
                .inspect_err(|_| drop(fs::remove_dir_all(ours.join(".git"))))?;
            check_out_submodules(&theirs, &ours)?;
        }
    }
    Ok(())
}
