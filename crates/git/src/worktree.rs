//! A scratch checkout of one commit, in which its tests can run.

mod dependencies;

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use accord_formats::RepoPath;
use git2::Oid;

use crate::objects::Mode;
use crate::{Error, Files, GitOptions, Repo, Result};

const PREFIX: &str = "accord-scratch-";
const SETTINGS: [&str; 4] = [
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "index.sparse=false",
    "submodule.recurse=false",
];

/// The right to a repository's scratch checkout and build cache, which one run has at a time.
pub struct ScratchLock<'r> {
    repo: &'r Repo,
    state: PathBuf,
    _lock: File,
}

impl<'r> ScratchLock<'r> {
    /// Calls `waiting` if another run has to end first.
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
        let turn = Self { repo, state, _lock };
        turn.clear();
        Ok(turn)
    }

    pub fn check_out(self, commit: Oid) -> Result<Scratch<'r>> {
        let outside = self.outside()?;
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir_in(&outside)
            .map_err(|error| Error::io("create a folder in", &outside, error))?;
        crate::write_cache(&self.note(), folder.path().to_string_lossy().as_bytes())?;
        let name = self.repo.work_tree().and_then(Path::file_name).unwrap_or("checkout".as_ref());
        let root = folder.keep().join(name);
        let scratch = Scratch { turn: self, root, written_since: Cell::new(None) };
        scratch.begin_writing()?;
        let repo = scratch.turn.repo;
        let root = &scratch.root;
        let commit = commit.to_string();
        let add = ["worktree", "add", "--quiet", "--detach"].map(OsStr::new);
        scratch.turn.git(&[&add[..], &[root.as_os_str(), commit.as_ref()]].concat())?;
        if let Some(top) = repo.work_tree() {
            check_out_submodules(top, root)?;
            dependencies::lend(repo, top, root)?;
        }
        Ok(scratch)
    }

    /// Cargo and node look upwards, and must not find the user's workspace there.
    fn outside(&self) -> Result<PathBuf> {
        let is_apart = |folder: &PathBuf| {
            self.repo.work_tree().is_none_or(|top| !folder.starts_with(top))
                && !folder.ancestors().any(|above| above.join("Cargo.toml").exists())
        };
        let folders = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        folders.iter().filter_map(|folder| folder.canonicalize().ok()).find(is_apart).ok_or_else(
            || {
                let help = "set TMPDIR to a folder with no Cargo.toml above it";
                Error::new("there is no temporary folder outside a workspace", help)
            },
        )
    }

    /// The file that names the checkout's folder, so that the next run can clear it after a kill.
    fn note(&self) -> PathBuf {
        self.state.join("folder")
    }

    fn clear(&self) {
        let Ok(folder) = fs::read_to_string(self.note()).map(PathBuf::from) else { return };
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
        let _ = fs::remove_file(self.note());
    }

    fn git(&self, args: &[&OsStr]) -> Result<String> {
        let own = ["--git-dir".as_ref(), self.repo.git_dir().as_os_str()];
        git(self.repo.work_tree().unwrap_or(self.repo.git_dir()), &[&own, args].concat())
    }
}

/// Removed when dropped.
pub struct Scratch<'r> {
    turn: ScratchLock<'r>,
    root: PathBuf,
    /// When the first file was written that no build has seen.
    written_since: Cell<Option<SystemTime>>,
}

impl Scratch<'_> {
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
        crate::disk::write_scratch(&full, bytes, is_executable)
    }

    /// Where cargo is to build next. Cargo takes a source for unchanged unless it is newer than
    /// the last build, so the cache is dropped where a coarse or reset clock would hide a write.
    pub fn build_cache(&self) -> Result<PathBuf> {
        let cache = self.turn.state.join("target");
        if self.written_since.take().is_some_and(|since| has_build_since(&cache, since, 3)) {
            fs::remove_dir_all(&cache).map_err(|error| Error::io("remove", &cache, error))?;
        }
        Ok(cache)
    }

    /// The search paths of the environment, where they must differ to find this checkout's code.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        dependencies::environment(self.turn.repo.work_tree(), &self.root)
    }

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
        self.turn.clear();
    }
}

impl Files<'_> {
    pub fn is_executable(&self, repo: &Repo, path: &RepoPath) -> Result<bool> {
        let (tree, mut on_disk) = self.split();
        Ok(match repo.work_tree().filter(|_| on_disk.any(|other| other == path)) {
            Some(top) => crate::disk::is_executable(&top.join(path.as_str())),
            None => repo
                .entry(tree.folder_id(&RepoPath::default())?, path)?
                .is_some_and(|entry| entry.mode == Mode::Executable),
        })
    }
}

/// Cargo dates a build by the files in `[TRIPLE/]PROFILE/.fingerprint/UNIT/`, or in newer versions
/// in `[TRIPLE/]PROFILE/build/PACKAGE/HASH/fingerprint/`.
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

/// From the user's copies, at the commits that `root` records. One that they lack stays empty.
fn check_out_submodules(top: &Path, root: &Path) -> Result<()> {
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
            git(&ours, &["checkout", "--quiet", "--detach", commit])?;
            check_out_submodules(&theirs, &ours)?;
        }
    }
    Ok(())
}

fn git<S: AsRef<OsStr>>(folder: &Path, args: &[S]) -> Result<String> {
    crate::git_in(folder, GitOptions { settings: &SETTINGS, ..GitOptions::default() }, args)
}
