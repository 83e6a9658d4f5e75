//! Where `proof.command` writes its report.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use accord_formats::RepoPath;

use crate::process::{self, Undo};
use crate::{Interrupted, Job};

/// Nothing is there when the command starts, and dropping this undoes its writing.
pub(super) enum Outlet {
    Fresh(tempfile::TempDir),
    Fixed(Fixed),
}

/// The file that `proof.junit` names. What was there waits in git's folder, where it outlasts a kill.
pub(super) struct Fixed {
    path: PathBuf,
    /// The earlier file, if there was one.
    aside: PathBuf,
    /// Two runs that shared the file would read each other's reports.
    lock: File,
}

impl Outlet {
    pub(super) fn fresh() -> Result<Self, String> {
        let folder = tempfile::Builder::new().prefix("accord-junit").tempdir();
        folder.map(Self::Fresh).map_err(|error| format!("no temporary folder: {error}"))
    }

    pub(super) fn fixed(job: &Job<'_>, name: &str) -> Result<Result<Self, String>, Interrupted> {
        let mut git = Command::new("git");
        git.args(["rev-parse", "--absolute-git-dir"]).current_dir(job.root);
        let ran = process::watch(git, b"", job.timeout(), &mut |_, _| {})?;
        Ok(inside(job.root, name).and_then(|path| {
            let fixed = match ran.stdout.strip_suffix('\n').filter(|_| ran.exit_code() == Some(0)) {
                Some(git) => {
                    Fixed::set_aside(job, path, name, &Path::new(git).join("accord/report"))
                }
                None => Err(io::Error::other(ran.output())),
            };
            let cannot = |error| format!("`proof.junit` ({name}) cannot be set aside: {error}");
            fixed.map(Self::Fixed).map_err(cannot)
        }))
    }

    pub(super) fn path(&self) -> PathBuf {
        match self {
            Self::Fresh(folder) => folder.path().join("report.xml"),
            Self::Fixed(fixed) => fixed.path.clone(),
        }
    }

    /// Several runners can share a command by writing to `{junit}.1`, `{junit}.2` and so on.
    pub(super) fn written(&self) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = match self {
            Self::Fresh(folder) => {
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                entries.map(|entry| entry.path()).collect()
            }
            Self::Fixed(fixed) => vec![fixed.path.clone()],
        };
        paths.retain(|path| path.is_file());
        paths.sort();
        paths
    }

    pub(super) fn undo(&self) -> Option<Undo<'_>> {
        let Self::Fixed(Fixed { path, aside, lock }) = self else { return None };
        Some(Undo { path, aside, lock })
    }
}

impl Fixed {
    fn set_aside(job: &Job<'_>, path: PathBuf, name: &str, folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let lock = File::create(folder.join("lock"))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            (job.progress)(&format!("waiting for another run that writes {name}"));
            lock.lock()?;
        }
        // The note has a version, and the name that the file had.
        let aside = folder.join("earlier");
        let note = folder.join("earlier.name");
        if is_there(&aside) {
            let note = fs::read_to_string(&note).unwrap_or_default();
            recover(job, &aside, note.strip_prefix("1 ").unwrap_or(name))?;
        }
        if path.is_dir() {
            return Err(ErrorKind::IsADirectory.into());
        }
        if is_there(&path) {
            fs::write(&note, format!("1 {name}"))?;
            move_file(&path, &aside)?;
        }
        Ok(Self { path, aside, lock })
    }
}

impl Drop for Fixed {
    fn drop(&mut self) {
        // A report left in the work tree would be part of the next change. If the earlier file
        // cannot go back now, the next run puts it back.
        let _ = fs::remove_file(&self.path);
        if is_there(&self.aside) {
            let _ = move_file(&self.aside, &self.path);
        }
    }
}

/// Puts back the file of a run that ended with all its processes, as in a power cut.
fn recover(job: &Job<'_>, aside: &Path, name: &str) -> io::Result<()> {
    let path = inside(job.root, name).map_err(io::Error::other)?;
    // It may be that run's report, or one that a person has made since.
    if is_there(&path) {
        let kept = aside.with_file_name("replaced");
        move_file(&path, &kept)?;
        (job.progress)(&format!("putting back {name}; what was there is {}", kept.display()));
    }
    move_file(aside, &path)
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// At every moment, one of the two places has the whole file.
fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    if from.symlink_metadata()?.is_file() {
        fs::File::open(from)?.sync_all()?;
    }
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            let copy = tempfile::NamedTempFile::with_prefix_in(".accord-", folder)?;
            fs::copy(from, &copy)?;
            copy.as_file().sync_all()?;
            copy.persist(to)?;
            fs::remove_file(from)
        }
        moved => moved,
    }
}

fn inside(root: &Path, name: &str) -> Result<PathBuf, String> {
    let path = RepoPath::parse(name).filter(|_| Path::new(name).is_relative());
    let path =
        root.join(path.ok_or("`proof.junit` must be a path inside the repository")?.as_str());
    let mut parts = path.ancestors().take_while(|part| *part != root);
    if parts.any(|part| part.is_symlink() && !is_within(part, root)) {
        return Err(format!(
            "`proof.junit` ({name}) leads out of the repository through a symbolic link"
        ));
    }
    Ok(path)
}

fn is_within(path: &Path, root: &Path) -> bool {
    root.canonicalize()
        .is_ok_and(|root| path.canonicalize().is_ok_and(|real| real.starts_with(root)))
}
