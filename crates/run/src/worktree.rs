//! Git in a checkout: the run's worktree, or the user's own.

mod nested;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use accord_git::GitOptions;
use accord_project::{Error, Result};
use tempfile::TempDir;

use crate::engine::State;

/// The committer of whatever an agent commits, which tells its commits from a person's.
pub(crate) const AGENT_EMAIL: &str = "agent@accord.invalid";

/// The journal names commits, which must outlast a power cut as it does. By default git syncs
/// neither new objects nor refs.
const DURABLE: [&str; 2] = ["core.fsync=added,reference", "core.fsyncMethod=batch"];

#[derive(Clone, Copy)]
pub(crate) struct Checkout<'a>(pub(crate) &'a Path);

/// The outcome of a three-way merge. Where there are conflicts, `tree` has git's markers.
pub(crate) struct Merged {
    pub(crate) tree: String,
    pub(crate) conflicts: Vec<String>,
}

impl Checkout<'_> {
    /// Git's output. No hook runs: a run's commits are checkpoints, and only what is delivered
    /// meets the user's hooks.
    pub(crate) fn git<S: AsRef<OsStr>>(self, args: &[S]) -> Result<String> {
        self.git_in(GitOptions::default(), args)
    }

    pub(crate) fn git_in<S: AsRef<OsStr>>(
        self,
        manner: GitOptions<'_>,
        args: &[S],
    ) -> Result<String> {
        let settings = &[&DURABLE, manner.settings].concat();
        Ok(accord_git::git_in(self.0, GitOptions { settings, ..manner }, args)?)
    }

    /// The paths that a git command with `-z` lists.
    pub(crate) fn paths(self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.git(args)?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// A run commits after every step, and must not find out only then that it cannot.
    pub(crate) fn require_identity(self) -> Result<()> {
        let manner = GitOptions { settings: &["user.useConfigOnly=true"], ..GitOptions::default() };
        let is_known = |who| self.git_in(manner, &["var", who]).is_ok();
        if is_known("GIT_AUTHOR_IDENT") && is_known("GIT_COMMITTER_IDENT") {
            return Ok(());
        }
        Err(Error::cannot(
            "a run makes commits, and git has no user.name or user.email here",
            "set both: git config --global user.name NAME; git config --global user.email ADDRESS",
        ))
    }

    pub(crate) fn head(self) -> Result<String> {
        self.git(&["rev-parse", "--verify", "HEAD^{commit}"])
    }

    /// Commits whatever has changed, and returns the commit that is then checked out.
    fn commit_all(self, message: &str) -> Result<String> {
        if !self.changed_since("HEAD")?.is_empty() {
            self.git(&["commit", "-q", "-m", message])?;
        }
        self.head()
    }

    /// Stages everything, and lists what differs from `commit`.
    pub(crate) fn changed_since(self, commit: &str) -> Result<Vec<String>> {
        self.stage_all(commit)?;
        self.paths(&["diff", "--cached", "--name-only", "--no-renames", "-z", commit, "--"])
    }

    /// Makes `paths` what they were at `commit`, removing those that it does not have.
    pub(crate) fn restore(self, commit: &str, paths: &[String]) -> Result<()> {
        self.git_on(paths, None, &["restore", "--staged", "--worktree", "--source", commit])
    }

    /// Runs a command that takes pathspecs. With no path it would take all, so it is not run.
    pub(crate) fn git_on(
        self,
        paths: &[String],
        index: Option<&Path>,
        command: &[&str],
    ) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let args = [command, &["--pathspec-from-file=-", "--pathspec-file-nul"]].concat();
        self.git_in(GitOptions { index, input: &listed(paths), ..GitOptions::default() }, &args)
            .map(drop)
    }

    /// The paths in which two commits or trees differ.
    pub(crate) fn between(self, one: &str, other: &str) -> Result<Vec<String>> {
        self.paths(&["diff-tree", "-r", "--name-only", "-z", one, other, "--"])
    }

    /// Those of them that git's `--diff-filter` picks.
    pub(crate) fn between_as(self, filter: &str, one: &str, other: &str) -> Result<Vec<String>> {
        let filter = format!("--diff-filter={filter}");
        self.paths(&["diff-tree", "-r", "--name-only", &filter, "-z", one, other, "--"])
    }

    /// What is staged, edited or untracked. The index is left alone.
    pub(crate) fn unsaved(self) -> Result<Vec<String>> {
        let entries = self.paths(&["status", "--porcelain", "-z", "--no-renames", "-uall"])?;
        Ok(entries.iter().filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
    }

    pub(crate) fn contains(self, commit: &str, ancestor: &str) -> Result<bool> {
        Ok(self.git(&["rev-list", "-1", ancestor, "--not", commit, "--"])?.is_empty())
    }

    pub(crate) fn git_path(self, name: &str) -> Result<PathBuf> {
        Ok(self.git(&["rev-parse", "--path-format=absolute", "--git-path", name])?.into())
    }

    /// The tree of `start`, with `paths` as `source` has them, or as they are on disk.
    pub(crate) fn tree_with(
        self,
        start: &str,
        paths: &[String],
        source: Option<&str>,
    ) -> Result<String> {
        self.with_index_of(start, |manner| {
            match source {
                Some(source) => self.git_on(paths, manner.index, &["reset", "-q", source])?,
                None => self.stage_from_disk(paths, manner)?,
            }
            self.git_in(manner, &["write-tree"])
        })
    }

    /// The tree of `start`, with these contents at these paths. A file keeps its mode.
    pub(crate) fn tree_with_contents(self, start: &str, files: &[(&str, &[u8])]) -> Result<String> {
        let folder = temporary_folder()?;
        let mut input = String::new();
        for (number, (_, bytes)) in files.iter().enumerate() {
            let copy = folder.path().join(number.to_string());
            accord_git::write_cache(&copy, bytes)?;
            input += &format!("{}\n", copy.display());
        }
        let store = ["hash-object", "-w", "--no-filters", "--stdin-paths"];
        let blobs = self.git_in(GitOptions { input: &input, ..GitOptions::default() }, &store)?;
        let entry = |(blob, (path, _)): (&str, &(&str, &[u8]))| {
            let mode = if accord_git::is_executable(&self.0.join(path)) { 755 } else { 644 };
            format!("100{mode} {blob}\t{path}\0")
        };
        let input: String = blobs.lines().zip(files).map(entry).collect();
        self.with_index_of(start, |manner| {
            let stage = ["update-index", "--add", "--replace", "-z", "--index-info"];
            self.git_in(GitOptions { input: &input, ..manner }, &stage)?;
            self.git_in(manner, &["write-tree"])
        })
    }

    fn stage_from_disk(self, paths: &[String], manner: GitOptions<'_>) -> Result<()> {
        let is_plain_folder = |path: &String| {
            let path = self.0.join(path);
            path.symlink_metadata().is_ok_and(|it| it.is_dir()) && !path.join(".git").exists()
        };
        // Git refuses to look at a file that has become a folder.
        let (gone, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_plain_folder);
        for (paths, flags) in
            [(gone, &["--force-remove"][..]), (files, &["--add", "--remove", "--replace"])]
        {
            if !paths.is_empty() {
                let args = [&["update-index"], flags, &["-z", "--stdin"]].concat();
                self.git_in(GitOptions { input: &listed(&paths), ..manner }, &args)?;
            }
        }
        Ok(())
    }

    /// Calls `work` with the manner that uses a throwaway index of `tree`.
    fn with_index_of<T>(
        self,
        tree: &str,
        work: impl FnOnce(GitOptions<'_>) -> Result<T>,
    ) -> Result<T> {
        let folder = temporary_folder()?;
        let index = folder.path().join("index");
        let settings = &["core.fsync=committed"];
        let manner = GitOptions { index: Some(&index), settings, ..GitOptions::default() };
        self.git_in(manner, &["read-tree", tree])?;
        work(manner)
    }

    /// Writes `paths` of `tree` below `folder`, as a checkout would have them.
    pub(crate) fn export(self, tree: &str, paths: &[String], folder: &Path) -> Result<()> {
        let prefix = format!("--prefix={}/", folder.display());
        let input = listed(paths);
        let command = ["checkout-index", "-f", &prefix, "-z", "--stdin"];
        self.with_index_of(tree, |manner| {
            self.git_in(GitOptions { input: &input, ..manner }, &command)
        })
        .map(drop)
    }

    /// A commit that is on no branch. `tree` may be a commit's.
    pub(crate) fn commit_tree(self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let tree = format!("{tree}^{{tree}}");
        let parents = parents.iter().flat_map(|parent| ["-p", parent]);
        let args: Vec<&str> = ["commit-tree", &tree].into_iter().chain(parents).collect();
        self.git_in(GitOptions { input: &format!("{message}\n"), ..GitOptions::default() }, &args)
    }

    /// Merges trees, and touches no file. Commits stand in for them, which git 2.39 needs.
    pub(crate) fn merge(self, base: &str, ours: &str, theirs: &str) -> Result<Merged> {
        let base = self.commit_tree(base, &[], "base")?;
        let ours = self.commit_tree(ours, &[&base], "ours")?;
        let theirs = self.commit_tree(theirs, &[&base], "theirs")?;
        let said = self.git_in(
            GitOptions { may_say_no: true, ..GitOptions::default() },
            &["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", &ours, &theirs],
        )?;
        let mut fields = said.split_terminator('\0').map(str::to_owned);
        Ok(Merged { tree: fields.next().unwrap_or_default(), conflicts: fields.collect() })
    }
}

/// A commit message that names the run, which tells its commits from those made by hand.
pub(crate) fn message(subject: &str, state: &State) -> String {
    format!("{subject}\n\nRun: {}", state.start.run)
}

/// Commits whatever has changed in the run's worktree, and returns its commit.
pub(crate) fn commit_work(subject: &str, state: &State) -> Result<String> {
    Checkout(&state.start.worktree).commit_all(&message(subject, state))
}

pub(crate) fn temporary_folder() -> Result<TempDir> {
    tempfile::tempdir().map_err(|error| {
        Error::cannot(format!("cannot make a temporary folder: {error}"), "check TMPDIR")
    })
}

fn listed(paths: &[String]) -> String {
    paths.iter().flat_map(|path| [path, "\0"]).collect()
}
