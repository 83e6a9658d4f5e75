//! Changing a checkout's index and files, and committing them.

use super::command::Checkout;
use crate::Result;

/// How many paths go on one command line.
const PATHS_PER_CALL: usize = 200;

impl Checkout<'_> {
    /// Stages everything, and lists the files that differ from `commit`.
    pub fn changed_since(self, commit: &str) -> Result<Vec<String>> {
        self.stage_all(commit)?;
        self.git_records(&["diff", "--cached", "--name-only", "--no-renames", "-z", commit, "--"])
    }

    /// The unified diff of `paths` from `commit` to the index.
    pub fn staged_diff(self, commit: &str, paths: &[String]) -> Result<String> {
        let command = ["diff", "--cached", "--no-ext-diff", "--no-color", commit, "--"];
        let diff = |paths: &[String]| {
            let args = command.into_iter().chain(paths.iter().map(String::as_str));
            Ok(self.git(&args.collect::<Vec<_>>())? + "\n")
        };
        paths.chunks(PATHS_PER_CALL).map(diff).collect()
    }

    /// Commits whatever has changed, if anything has. Returns the commit that is then checked out.
    pub fn commit_all(self, message: &str) -> Result<String> {
        if !self.changed_since("HEAD")?.is_empty() {
            self.git(&["commit", "-q", "-m", message])?;
        }
        self.head()
    }

    /// Makes `paths` what they are in `commit`, and removes those that it does not have.
    pub fn restore(self, commit: &str, paths: &[String]) -> Result<()> {
        self.git_on_paths(paths, None, &["restore", "--staged", "--worktree", "--source", commit])
    }

    /// Renames a staged file, replacing any file at `to`.
    pub fn rename(self, from: &str, to: &str) -> Result<()> {
        self.git(&["mv", "-f", from, to]).map(drop)
    }

    /// Moves the branch to `commit`, and leaves the index and the files as they are.
    pub fn reset_soft(self, commit: &str) -> Result<()> {
        self.git(&["reset", "-q", "--soft", commit]).map(drop)
    }

    /// Moves the branch, the index and the files to `commit`.
    pub fn reset_hard(self, commit: &str) -> Result<()> {
        self.git(&["reset", "-q", "--hard", commit]).map(drop)
    }

    /// Applies and stages the change from `before` to `after`. A file in which it conflicts is
    /// taken whole from `after`.
    pub fn reapply(self, before: &str, after: &str) -> Result<()> {
        let change = self.commit_tree(after, &[before], "Edit")?;
        let Err(error) = self.git(&["cherry-pick", "--no-commit", &change]) else { return Ok(()) };
        let conflicts = self.git_records(&["diff", "--name-only", "--diff-filter=U", "-z"])?;
        if conflicts.is_empty() {
            return Err(error);
        }
        self.git(&["add", "-A"])?;
        self.git(&["cherry-pick", "--quit"])?;
        self.restore(after, &conflicts)
    }

    /// Stages `paths` as `tree` has them. The files on disk must have that content already.
    pub fn stage_from(self, tree: &str, paths: &[String]) -> Result<()> {
        self.git_on_paths(paths, None, &["reset", "-q", tree])?;
        self.git(&["update-index", "-q", "--unmerged", "--refresh"]).map(drop)
    }

    /// Changes the index and the files from one tree to another, keeping unrelated edits.
    pub fn switch_trees(self, from: &str, to: &str) -> Result<()> {
        self.git(&["read-tree", "-m", "-u", from, to]).map(drop)
    }

    /// Fails if [`Self::switch_trees`] would. It changes nothing.
    pub fn check_switch_trees(self, from: &str, to: &str) -> Result<()> {
        self.git(&["read-tree", "-m", "-u", "--dry-run", from, to]).map(drop)
    }
}
