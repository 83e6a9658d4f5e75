//! Running evidence in a scratch checkout.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_gate::Target;
use accord_git::{Oid, Repo, Scratch, ScratchLock};
use accord_os::RealPath;
use accord_prove::Job;
use accord_prove::process::SignalGuard;
use accord_prove::sandbox::Sandbox;

use super::commands::{self, CommandResults};
use crate::workspace::sandbox;
use crate::{Error, Result};

const MAX_COPIED_FILES: usize = 10_000;
const MAX_COPIED_BYTES: u64 = 256 << 20;

/// Whether an ignored folder holds caches, installed packages or another checkout.
fn is_cache(folder: &Path) -> bool {
    ["coverage", "__pycache__", "node_modules"].iter().any(|name| folder.ends_with(name))
        || ["CACHEDIR.TAG", "pyvenv.cfg", ".git"].iter().any(|mark| folder.join(mark).exists())
}

/// Whether `path` is in a folder of packages that Composer or Bundler has installed. They are
/// copied whole, since Composer's autoloader finds the project's code from its own real path.
fn is_installed(path: &Path) -> bool {
    let is_vendor = |folder: &Path| {
        folder.ends_with("vendor")
            && ["autoload.php", "bundle"].iter().any(|name| folder.join(name).exists())
    };
    path.ancestors().any(is_vendor)
}

/// Whether an ignored folder holds build output, which must not stand in for that of other code.
fn is_built(folder: &Path) -> bool {
    let has_project = || {
        let beside =
            fs::read_dir(folder.parent().unwrap_or(folder)).into_iter().flatten().flatten();
        beside.into_iter().any(|entry| entry.file_name().to_string_lossy().ends_with(".csproj"))
    };
    let is_named = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
    // An installed package may have a `dist` or `build` of its own.
    (is_named(&["dist", "build", "out", "target", ".gradle"]) && !is_installed(folder))
        || (is_named(&["bin", "obj"]) && has_project())
        || folder.join("CMakeCache.txt").exists()
}

/// Composer links programs, and the project's other packages, by relative paths.
fn copy_link(from: &Path, to: &Path) {
    let _ = fs::read_link(from).and_then(|target| accord_os::symlink(&target, to));
}

/// A temporary checkout in which tests can be run. It is removed when this is dropped.
pub(super) struct ScratchRunner<'a> {
    pub(super) checkout: Scratch<'a>,
    pub(super) progress: &'a dyn Fn(&str),
    /// More shell assignments for the commands that follow.
    pub(super) exports: Vec<String>,
    /// Cuts off the tests that follow sooner than the settings would.
    pub(super) time_limit: Option<Duration>,
    /// Whether each command gets a line of progress.
    pub(super) shows_commands: bool,
    /// Whether the work tree has ignored files, other than caches, that were not copied.
    pub(super) lacks_files: Cell<bool>,
    sandbox: Sandbox,
    /// Dropped after the checkout, so that Ctrl-C cannot cut its removal short.
    _signals: SignalGuard,
}

impl<'a> ScratchRunner<'a> {
    /// Checks out `commit`.
    pub(super) fn at(repo: &'a Repo, commit: Oid, progress: &'a dyn Fn(&str)) -> Result<Self> {
        Self::of(repo, commit, &format!("{:.10}", commit.to_string()), progress)
    }

    /// Checks out `commit`. `what` describes it in the progress line.
    pub(super) fn of(
        repo: &'a Repo,
        commit: Oid,
        what: &str,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let lock =
            ScratchLock::take(repo, &|| progress("waiting for another run's scratch checkout"))?;
        let _signals = SignalGuard::new();
        progress(&format!("a scratch checkout of {what}"));
        let runner = Self {
            checkout: lock.check_out(commit)?,
            progress,
            exports: Vec::new(),
            time_limit: None,
            shows_commands: true,
            lacks_files: Cell::new(false),
            sandbox: Sandbox::OFF,
            _signals,
        };
        // Installing a Python package for development writes into it: `_version.py`, extensions.
        let root = runner.checkout.root();
        let is_in_package =
            |path: &RepoPath| root.join(path.parent().as_str()).join("__init__.py").exists();
        let is_vendor = |path: &RepoPath| {
            repo.work_tree().is_some_and(|top| is_installed(&top.join(path.as_str())))
        };
        runner.copy_ignored(repo, &|path| is_in_package(path) || is_vendor(path))?;
        Ok(runner)
    }

    /// Runs all that follows in the sandbox that `policy` asks for, where there is one.
    pub(super) fn confined(mut self, repo: &Repo, policy: &Config) -> Result<Self> {
        self.sandbox = sandbox::for_checkout(repo, &policy.sandbox, self.checkout.root())?;
        Ok(self)
    }

    /// The folder for cargo to build in, and the sandbox in which it can.
    pub(super) fn build_place(&self) -> Result<(PathBuf, Sandbox)> {
        let cache = self.checkout.build_cache()?;
        Ok((cache.clone(), self.sandbox.clone().with_writable([cache])))
    }

    /// Copies the work tree's ignored files that are `is_wanted`, up to the limits. A file that
    /// cannot be copied is skipped.
    pub(super) fn copy_ignored(
        &self,
        repo: &Repo,
        is_wanted: &dyn Fn(&RepoPath) -> bool,
    ) -> Result<()> {
        let (Some(top), root) = (repo.work_tree(), self.checkout.root()) else { return Ok(()) };
        // They may hold secrets, and the temporary folder is open to all users.
        if let Some(private) = accord_os::permissions(0o700) {
            fs::set_permissions(root, private)
                .map_err(|error| Error::io("protect", root, error))?;
        }
        let mut files_left = MAX_COPIED_FILES;
        let mut bytes_left = MAX_COPIED_BYTES;
        let wanted = repo.ignored_entries()?.into_iter().filter(is_wanted);
        // Shallow files first, so that one large folder cannot crowd out `.env`.
        let mut waiting = VecDeque::from_iter(wanted.map(|path| PathBuf::from(path.as_str())));
        while let Some(path) = waiting.pop_front().filter(|_| files_left > 0) {
            let theirs = top.join(&path);
            let ours = root.join(&path);
            let is_real = |folder: &Path| folder.real_path().is_ok_and(|real| real == folder);
            let Ok(found) = theirs.symlink_metadata() else { continue };
            if !ours.parent().is_some_and(is_real) || ours.symlink_metadata().is_ok() {
                continue;
            }
            files_left -= usize::from(!is_installed(&theirs));
            if found.is_symlink() && is_installed(&theirs) {
                copy_link(&theirs, &ours);
            } else if theirs.is_file() && is_installed(&theirs) {
                let _ = fs::copy(theirs, ours);
            } else if theirs.is_file() && found.len() <= bytes_left {
                bytes_left = bytes_left.saturating_sub(fs::copy(theirs, ours).unwrap_or(0));
            } else if found.is_dir() && is_cache(&theirs) && !is_installed(&theirs) {
                continue;
            } else if found.is_dir() && !is_built(&theirs) && fs::create_dir(ours).is_ok() {
                let entries = fs::read_dir(theirs).into_iter().flatten().flatten();
                waiting.extend(entries.map(|entry| path.join(entry.file_name())));
            } else {
                self.lacks_files.set(true);
            }
        }
        self.lacks_files.set(self.lacks_files.get() || files_left == 0);
        Ok(())
    }

    /// Runs `targets` in the checkout. `exports` are extra shell assignments for the policy's
    /// commands.
    pub(super) fn run(
        &self,
        policy: &Config,
        junit: Option<&Path>,
        exports: &[&str],
        targets: &[Target],
    ) -> Result<CommandResults> {
        let own = self.checkout.environment().into_iter();
        let own = own.map(|(name, value)| format!("{name}='{}'", value.replace('\'', r"'\''")));
        let all = own
            .chain(exports.iter().map(|export| (*export).to_owned()))
            .chain(self.exports.clone());
        let prelude: String = all.map(|assignment| format!("export {assignment}; ")).collect();
        let root = self.checkout.root();
        let (cache, sandbox) = &self.build_place()?;
        let progress = if self.shows_commands {
            self.progress
        } else {
            &|line: &str| log::debug!("running {line}")
        };
        let job = Job {
            root,
            policy,
            junit,
            target_dir: Some(cache),
            sandbox,
            time_limit: self.time_limit,
            progress,
        };
        commands::run(&job, &prelude, targets)
    }
}
