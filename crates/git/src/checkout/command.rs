//! [`Checkout`], and how it starts git.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::command::{GitOptions, git_in};

/// A run's journal names commits, so they must survive a power cut as it does. By default git
/// syncs neither new objects nor refs.
const DURABLE: [&str; 2] = ["core.fsync=added,reference", "core.fsyncMethod=batch"];

/// A work tree that is read and changed through the `git` program.
///
/// Commits and trees are named by anything that git resolves, and paths start at the top folder.
/// No hook runs unless a method says so: a run's commits are checkpoints, and only what is
/// delivered meets the user's hooks.
#[derive(Clone, Copy)]
pub struct Checkout<'a> {
    top: &'a Path,
}

impl<'a> Checkout<'a> {
    /// The checkout whose top folder is `top`.
    pub fn new(top: &'a Path) -> Self {
        Self { top }
    }

    /// Its top folder.
    pub fn top(self) -> &'a Path {
        self.top
    }

    /// The full path of one of its files.
    pub fn path(self, file: impl AsRef<Path>) -> PathBuf {
        self.top.join(file)
    }

    /// Whether there is a checkout in the folder.
    pub fn exists(self) -> bool {
        self.path(".git").exists()
    }

    /// Whether git knows a name and an address to make commits with.
    pub fn has_identity(self) -> bool {
        let options =
            GitOptions { settings: &["user.useConfigOnly=true"], ..GitOptions::default() };
        let is_known = |who| self.git_with(options, &["var", who]).is_ok();
        is_known("GIT_AUTHOR_IDENT") && is_known("GIT_COMMITTER_IDENT")
    }

    /// Where git keeps its file `name`, such as `index`, for this checkout.
    pub fn git_path(self, name: &str) -> Result<PathBuf> {
        Ok(self.git(&["rev-parse", "--path-format=absolute", "--git-path", name])?.into())
    }

    pub(super) fn git<S: AsRef<OsStr>>(self, args: &[S]) -> Result<String> {
        self.git_with(GitOptions::default(), args)
    }

    pub(super) fn git_with<S: AsRef<OsStr>>(
        self,
        options: GitOptions<'_>,
        args: &[S],
    ) -> Result<String> {
        let settings = &[&DURABLE, options.settings].concat();
        git_in(self.top, GitOptions { settings, ..options }, args)
    }

    /// The records that a command with `-z` prints.
    pub(super) fn git_records(self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.git(args)?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// Runs a command on `paths`. With no path git would take all files, so nothing is run.
    pub(super) fn git_on_paths(
        self,
        paths: &[String],
        index: Option<&Path>,
        command: &[&str],
    ) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let args = [command, &["--pathspec-from-file=-", "--pathspec-file-nul"]].concat();
        let input = &nul_terminated(paths);
        self.git_with(GitOptions { index, input, ..GitOptions::default() }, &args).map(drop)
    }
}

/// The input for a command with `-z`.
pub(super) fn nul_terminated(records: &[String]) -> String {
    records.iter().flat_map(|record| [record, "\0"]).collect()
}
