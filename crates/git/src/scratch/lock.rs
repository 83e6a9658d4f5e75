//! The lock on the scratch checkout, and the removal of one that an earlier process left.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use accord_os::RealPath;

use crate::{Error, GitOptions, Repo, Result};

/// Starts the name of each scratch folder. No other folder is ever removed.
pub(super) const PREFIX: &str = "accord-scratch-";

const SETTINGS: [&str; 4] = [
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "index.sparse=false",
    "submodule.recurse=false",
];

/// The lock on a repository's scratch checkout and its build cache. One process has it at a time.
pub struct ScratchLock<'r> {
    pub(super) repo: &'r Repo,
    pub(super) state: PathBuf,
    _lock: File,
}

impl<'r> ScratchLock<'r> {
    /// Takes the lock. If another process has it, this calls `waiting` and then waits.
    pub fn take(repo: &'r Repo, waiting: &dyn Fn()) -> Result<Self> {
        let state = repo.state_dir().join("scratch");
        let path = state.join("lock");
        let lock = fs::create_dir_all(&state).and_then(|()| File::create(&path)).and_then(|file| {
            if file.try_lock().is_err() {
                waiting();
                file.lock()?;
            }
            Ok(file)
        });
        let _lock = lock.map_err(|error| Error::io("lock", &path, error))?;
        let held = Self { repo, state, _lock };
        held.remove_checkout();
        Ok(held)
    }

    /// A folder to make the checkout in. Cargo and node look in parent folders, and must not find
    /// the user's workspace there.
    pub(super) fn temporary_folder(&self) -> Result<PathBuf> {
        let is_outside_workspace = |folder: &PathBuf| {
            self.repo.work_tree().is_none_or(|top| !folder.starts_with(top))
                && !folder.ancestors().any(|above| above.join("Cargo.toml").exists())
        };
        let folders = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        folders
            .iter()
            .filter_map(|folder| folder.real_path().ok())
            .find(is_outside_workspace)
            .ok_or_else(|| {
                let help = "set TMPDIR to a folder with no Cargo.toml above it";
                Error::new("there is no temporary folder outside a workspace", help)
            })
    }

    /// The file that names the checkout's folder, so that the next run can clear it after a kill.
    pub(super) fn pointer_file(&self) -> PathBuf {
        self.state.join("folder")
    }

    pub(super) fn remove_checkout(&self) {
        let Ok(folder) = fs::read_to_string(self.pointer_file()).map(PathBuf::from) else { return };
        let Some(name) = folder.file_name().and_then(OsStr::to_str) else { return };
        if !name.starts_with(PREFIX) {
            return;
        }
        let _ = fs::remove_dir_all(&folder);
        // Not `worktree prune`, which would also forget the user's work trees on absent disks.
        let entries = fs::read_dir(self.repo.common_dir().join("worktrees"));
        for entry in entries.into_iter().flatten().flatten().map(|entry| entry.path()) {
            if fs::read_to_string(entry.join("gitdir")).is_ok_and(|path| path.contains(name)) {
                let _ = fs::remove_dir_all(entry);
            }
        }
        let _ = fs::remove_file(self.pointer_file());
    }

    pub(super) fn git(&self, args: &[&OsStr]) -> Result<String> {
        let own = ["--git-dir".as_ref(), self.repo.git_dir().as_os_str()];
        git(self.repo.work_tree().unwrap_or(self.repo.git_dir()), &[&own, args].concat())
    }
}

/// Runs git in `folder`, with the settings off that would give less than a full checkout.
pub(super) fn git<S: AsRef<OsStr>>(folder: &Path, args: &[S]) -> Result<String> {
    crate::git_in(folder, GitOptions { settings: &SETTINGS, ..GitOptions::default() }, args)
}
