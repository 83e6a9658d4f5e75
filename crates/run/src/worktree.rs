//! Git in a checkout: the run's worktree, or the user's own.

use std::ffi::OsStr;
use std::path::Path;

use accord_project::{Error, Result};
use xshell::Shell;

#[derive(Clone, Copy)]
pub(crate) struct Checkout<'a>(pub(crate) &'a Path);

impl Checkout<'_> {
    /// Git's output. No hook runs: a run's own commits are checkpoints, and the gate comes later.
    pub(crate) fn git<S: AsRef<OsStr>>(self, args: &[S]) -> Result<String> {
        let failed = |cause: &dyn std::fmt::Display| {
            let command =
                args.first().map(|word| word.as_ref().display().to_string()).unwrap_or_default();
            Error::cannot(
                format!(
                    "`git {command}` failed in {}: {}",
                    self.0.display(),
                    cause.to_string().trim()
                ),
                "mend what git reports, and try again",
            )
        };
        let shell = Shell::new().map_err(|error| failed(&error))?;
        let mut command = shell.cmd("git").arg("-C").arg(self.0).args([
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "commit.gpgSign=false",
            "--literal-pathspecs",
        ]);
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command = command.env_remove(variable);
        }
        let output = command.args(args).ignore_status().output().map_err(|error| failed(&error))?;
        if !output.status.success() {
            return Err(failed(&String::from_utf8_lossy(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }

    /// The paths that a git command with `-z` lists.
    pub(crate) fn paths(self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.git(args)?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub(crate) fn head(self) -> Result<String> {
        self.git(&["rev-parse", "--verify", "HEAD^{commit}"])
    }

    /// Commits whatever has changed, and returns the commit that is then checked out.
    pub(crate) fn commit_all(self, message: &str) -> Result<String> {
        if !self.changed_since("HEAD")?.is_empty() {
            self.git(&["commit", "-q", "-m", message])?;
        }
        self.head()
    }

    /// Stages everything, and lists what differs from `commit`.
    pub(crate) fn changed_since(self, commit: &str) -> Result<Vec<String>> {
        self.git(&["add", "-A"])?;
        self.paths(&["diff", "--cached", "--name-only", "--no-renames", "-z", commit])
    }

    /// Makes `paths` what they were at `commit`, removing those that it does not have.
    pub(crate) fn restore(self, commit: &str, paths: &[String]) -> Result<()> {
        for some in paths.chunks(200) {
            let command = ["restore", "--staged", "--worktree", "--source", commit, "--"];
            self.git(
                &command.into_iter().chain(some.iter().map(String::as_str)).collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }
}
