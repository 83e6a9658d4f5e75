//! Finding a repository, and running git in it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::{Mutex, OnceLock};

use accord_os::RealPath;
use accord_parallel::lock;
use git2::{ObjectFormat, Oid};
use xshell::Shell;

use super::branch::Branch;
use super::store::Store;
use super::tree::CachedTree;
use crate::command::{command_line, run, text_of};
use crate::{Error, Result};

/// An open git repository. It caches what it reads, branches included, so open it again to see what
/// another process has changed.
pub struct Repo {
    shell: Mutex<Shell>,
    work_tree: Option<PathBuf>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    hooks_folder: PathBuf,
    pub(crate) format: ObjectFormat,
    pub(super) objects: Store,
    pub(super) trees: Mutex<HashMap<Oid, CachedTree>>,
    /// The merge bases found so far. Each costs a walk over the whole branch.
    pub(super) merge_bases: Mutex<HashMap<(Oid, Oid), Oid>>,
    pub(super) branches: OnceLock<Vec<Branch>>,
}

impl Repo {
    /// The repository that `folder` is in.
    pub fn discover(folder: &Path) -> Result<Self> {
        let folder = folder.real_path().map_err(|error| Error::io("open", folder, error))?;
        let shell = Shell::new().map_err(|error| Error::io("open", &folder, error))?;
        shell.change_dir(&folder);
        let query = [
            "rev-parse",
            // Before the next flag, with which git fails for a folder that does not exist.
            "--git-path",
            "hooks",
            "--path-format=absolute",
            "--git-dir",
            "--git-common-dir",
            "--git-path",
            "objects",
            "--show-object-format",
            "--is-inside-work-tree",
            "--show-cdup",
        ];
        let output = run_in(&shell, &query, b"")?;
        let answers = String::from_utf8_lossy(&output.stdout);
        let answers: Vec<&str> = answers.lines().collect();
        let (true, [hooks, git_dir, common_dir, objects, format, inside, up @ ..]) =
            (output.status.success(), &answers[..])
        else {
            let reason = String::from_utf8_lossy(&output.stderr);
            let reason = reason.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
            let help = if reason.contains("ownership") {
                "trust it with `git config --global --add safe.directory PATH`"
            } else {
                "run accord inside a git repository, pass `-C DIR`, or create one with `git init`"
            };
            return Err(Error::new(
                format!("no git repository at {}: {reason}", folder.display()),
                help,
            ));
        };
        let levels_up = up.first().map_or(0, |path| path.matches("..").count());
        // On the receiving side of a push, git takes its own directory for the work tree.
        let work_tree = folder
            .ancestors()
            .nth(levels_up)
            .filter(|top| *inside == "true" && *top != Path::new(git_dir));
        if let Some(top) = work_tree.filter(|_| shell.var_os("GIT_DIR").is_none()) {
            shell.change_dir(top);
        }
        let format = if *format == "sha256" { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        let mut folders = vec![(*objects).to_owned()];
        // During pre-receive the pushed objects are in quarantine, and the others here.
        let alternates = shell.var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES");
        let alternates = alternates.iter().flat_map(std::env::split_paths);
        folders.extend(alternates.map(|more| more.to_string_lossy().into_owned()));
        folders.push(format!("{common_dir}/objects"));
        Ok(Self {
            work_tree: work_tree.map(Path::to_owned),
            git_dir: git_dir.into(),
            common_dir: common_dir.into(),
            hooks_folder: folder.join(hooks),
            format,
            objects: Store::new(folders, format),
            trees: Mutex::default(),
            merge_bases: Mutex::default(),
            branches: OnceLock::new(),
            shell: Mutex::new(shell),
        })
    }

    /// The top folder of the work tree. `None` in a bare repository.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// This work tree's own git directory.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git directory that all work trees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Where git looks for this work tree's hooks, as of when the repository was opened.
    pub(crate) fn hooks_folder(&self) -> &Path {
        &self.hooks_folder
    }

    /// The folder in the git directory where accord keeps its local state, for all work trees.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("accord")
    }

    /// Reads a full object ID of this repository's hash function.
    pub fn parse_oid(&self, hex: &str) -> Option<Oid> {
        let length = if self.format == ObjectFormat::Sha256 { 64 } else { 40 };
        Oid::from_str_ext(hex, self.format).ok().filter(|_| hex.len() == length)
    }

    /// Runs git, and leaves its exit code to the caller.
    pub(crate) fn run_git<S: AsRef<OsStr>>(&self, args: &[S], input: &[u8]) -> Result<Output> {
        run_in(&lock(&self.shell).clone(), args, input)
    }

    /// Runs git with `input` as its standard input, and returns its output.
    pub(crate) fn git_bytes<S: AsRef<OsStr>>(&self, args: &[S], input: &[u8]) -> Result<Vec<u8>> {
        stdout_of(args, self.run_git(args, input)?)
    }

    /// Runs git, and returns its output as text.
    pub(crate) fn git<S: AsRef<OsStr>>(&self, args: &[S]) -> Result<String> {
        Ok(text_of(&self.git_bytes(args, b"")?))
    }

    /// As [`Repo::git`], for a command that reaches a remote. It fails where git would prompt.
    pub(super) fn git_without_prompt(&self, args: &[&str]) -> Result<()> {
        let shell = lock(&self.shell).clone();
        shell.set_var("GIT_TERMINAL_PROMPT", "0");
        stdout_of(args, run_in(&shell, args, b"")?).map(drop)
    }

    /// As [`Repo::git`], for a command whose exit code 1 means "none".
    pub(crate) fn git_optional(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.run_git(args, b"")?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(Some(text_of(&stdout_of(args, output)?)))
    }

    /// The output of a command that also prints its answer with exit code 1. `None` if it failed
    /// with another code.
    pub(crate) fn git_answer(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.run_git(args, b"")?;
        Ok(matches!(output.status.code(), Some(0 | 1)).then(|| text_of(&output.stdout)))
    }

    /// The object IDs that git prints, one a line.
    pub(crate) fn git_ids<S: AsRef<OsStr>>(&self, args: &[S]) -> Result<Vec<Oid>> {
        Ok(self.git(args)?.lines().filter_map(|hex| self.parse_oid(hex)).collect())
    }

    /// Each NUL-terminated record of git's output.
    pub(crate) fn git_records(&self, args: &[&str]) -> Result<Vec<String>> {
        let output = self.git_bytes(args, b"")?;
        let records = output.split(|byte| *byte == 0).filter(|record| !record.is_empty());
        Ok(records.map(|record| String::from_utf8_lossy(record).into_owned()).collect())
    }

    /// Every work tree that exists on disk, the main one first.
    pub fn work_trees(&self) -> Result<Vec<PathBuf>> {
        let listing = self.git(&["worktree", "list", "--porcelain"])?;
        let entries =
            listing.split("\n\n").filter(|entry| !entry.lines().any(|line| line == "bare"));
        let paths = entries.filter_map(|entry| entry.lines().next()?.strip_prefix("worktree "));
        Ok(paths.map(PathBuf::from).filter(|path| path.join(".git").exists()).collect())
    }
}

fn run_in<S: AsRef<OsStr>>(shell: &Shell, args: &[S], input: &[u8]) -> Result<Output> {
    let mut git = shell.cmd("git").arg("--no-optional-locks");
    // Input takes a pipe and a thread, which most calls can do without.
    if !input.is_empty() {
        git = git.stdin(input);
    }
    run(git, &shell.current_dir(), args)
}

/// What git printed, or an error with git's own message if it failed.
fn stdout_of<S: AsRef<OsStr>>(args: &[S], output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let command = command_line(&args[..args.len().min(6)]);
    let reason = String::from_utf8_lossy(&output.stderr);
    let message = format!("`git {command}` failed: {}", reason.trim());
    Err(Error::new(message, "fix what git reports, and try again"))
}
