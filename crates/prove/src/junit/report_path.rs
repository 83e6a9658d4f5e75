//! Where `proof.command` writes its report.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use accord_formats::RepoPath;
use accord_os::RealPath;

use super::report_files::report_files;
use crate::job::Job;
use crate::process::{self, Interrupted, Undo};

/// Why there is no place for the report.
#[derive(Debug, thiserror::Error)]
pub(super) enum ReportPathError {
    #[error(
        "accord cannot tell where `proof.command` writes its report: put `{{junit}}` in the \
             command, or name the file in `proof.junit`"
    )]
    NotConfigured,
    #[error("no temporary folder: {0}")]
    NoTemporaryFolder(#[source] io::Error),
    #[error("`proof.junit` must be a path inside the repository")]
    Outside,
    #[error("`proof.junit` ({0}) leads out of the repository through a symbolic link")]
    OutsideByLink(String),
    #[error("`proof.junit` ({name}) cannot be set aside: {cause}")]
    NotSetAside {
        name: String,
        #[source]
        cause: io::Error,
    },
}

/// The place of a report. Nothing that is there when the command starts counts, and dropping this
/// removes the reports that it added.
pub(super) enum ReportPath {
    /// A new folder, for a command that has `{junit}`.
    Temporary(tempfile::TempDir),
    Configured(Configured),
}

/// The file, folder or glob that `proof.junit` names. A single file that was there is kept in git's
/// folder meanwhile, where it survives a kill.
pub(super) struct Configured {
    path: PathBuf,
    /// Where the earlier file is kept, if there was one.
    aside: PathBuf,
    /// The reports that a folder or glob had before, each with when it was written.
    earlier: BTreeMap<PathBuf, Option<SystemTime>>,
    /// Held during the run, since two runs that shared the file would read each other's reports.
    lock: File,
}

impl ReportPath {
    pub(super) fn temporary(job: &Job<'_>) -> Result<Self, ReportPathError> {
        let folder = tempfile::Builder::new()
            .prefix("accord-junit")
            .tempdir_in(job.sandbox.temporary_folder());
        folder.map(Self::Temporary).map_err(ReportPathError::NoTemporaryFolder)
    }

    pub(super) fn configured(
        job: &Job<'_>,
        name: &str,
    ) -> Result<Result<Self, ReportPathError>, Interrupted> {
        let mut git = Command::new("git");
        git.args(["rev-parse", "--absolute-git-dir"]).current_dir(job.root);
        let ran = process::capture(git, job.timeout())?;
        Ok(path_inside(job.root, name).and_then(|path| {
            let configured = match ran
                .stdout
                .strip_suffix('\n')
                .filter(|_| ran.exit_code() == Some(0))
            {
                Some(git) => {
                    Configured::set_aside(job, path, name, &Path::new(git).join("accord/report"))
                }
                None => Err(io::Error::other(ran.output())),
            };
            let cannot = |cause| ReportPathError::NotSetAside { name: name.to_owned(), cause };
            configured.map(Self::Configured).map_err(cannot)
        }))
    }

    pub(super) fn path(&self) -> PathBuf {
        match self {
            Self::Temporary(folder) => folder.path().join("report.xml"),
            Self::Configured(configured) => configured.path.clone(),
        }
    }

    /// The files that the command wrote. Several runners can share a command by writing to
    /// `{junit}.1`, `{junit}.2` and so on, and each of these may be a folder.
    pub(super) fn written(&self) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = match self {
            Self::Temporary(folder) => {
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                // Other folders, such as `{junit}.cache`, only keep a runner's litter out of the way.
                let holds_reports = |path: &PathBuf| {
                    let ending = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
                    path.is_file() || ending == "xml" || ending.parse::<u32>().is_ok()
                };
                let paths = entries.map(|entry| entry.path()).filter(holds_reports);
                paths.flat_map(|path| report_files(&path)).collect()
            }
            Self::Configured(Configured { path, earlier, .. }) => {
                let is_new = |file: &PathBuf| earlier.get(file) != Some(&modified(file));
                report_files(path).into_iter().filter(is_new).collect()
            }
        };
        paths.sort();
        paths
    }

    pub(super) fn undo(&self) -> Option<Undo<'_>> {
        let Self::Configured(Configured { path, aside, lock, .. }) = self else { return None };
        Some(Undo { path, aside, lock })
    }
}

impl Configured {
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
        if exists(&aside) {
            let note = fs::read_to_string(&note).unwrap_or_default();
            recover(job, &aside, note.strip_prefix("1 ").unwrap_or(name))?;
        }
        if exists(&path) && !path.is_dir() {
            fs::write(&note, format!("1 {name}"))?;
            move_file(&path, &aside)?;
        }
        let earlier = report_files(&path).into_iter().map(|file| (file.clone(), modified(&file)));
        Ok(Self { earlier: earlier.collect(), path, aside, lock })
    }
}

impl Drop for Configured {
    fn drop(&mut self) {
        // A report left in the work tree would be part of the next change. If the earlier file
        // cannot go back now, the next run puts it back.
        let added =
            report_files(&self.path).into_iter().filter(|it| !self.earlier.contains_key(it));
        for file in added.chain([self.path.clone()]) {
            let _ = fs::remove_file(file);
        }
        if exists(&self.aside) {
            let _ = move_file(&self.aside, &self.path);
        }
    }
}

/// Puts back the file of a run that ended with all its processes, as in a power cut.
fn recover(job: &Job<'_>, aside: &Path, name: &str) -> io::Result<()> {
    let path = path_inside(job.root, name).map_err(io::Error::other)?;
    // It may be that run's report, or one that a person has made since.
    if exists(&path) {
        let kept = aside.with_file_name("replaced");
        move_file(&path, &kept)?;
        (job.progress)(&format!("putting back {name}; what was there is {}", kept.display()));
    }
    move_file(aside, &path)
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|it| it.modified()).ok()
}

/// Whether anything is at `path`, even a broken link.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Moves a file, also to another device. At every moment, one of the two places has all of it.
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

fn path_inside(root: &Path, name: &str) -> Result<PathBuf, ReportPathError> {
    let path = RepoPath::parse(name).filter(|_| Path::new(name).is_relative());
    let path = root.join(path.ok_or(ReportPathError::Outside)?.as_str());
    let mut parts = path.ancestors().take_while(|part| *part != root);
    if parts.any(|part| part.is_symlink() && !is_within(part, root)) {
        return Err(ReportPathError::OutsideByLink(name.to_owned()));
    }
    Ok(path)
}

fn is_within(path: &Path, root: &Path) -> bool {
    root.real_path().is_ok_and(|root| path.real_path().is_ok_and(|real| real.starts_with(root)))
}
