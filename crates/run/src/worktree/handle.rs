//! [`Worktree`]: a checkout, with the run and the commit that it belongs to.

use std::path::Path;

use accord_engine::{RunId, Start};
use accord_formats::RepoPath;
use accord_formats::decision::FOLDER;
use accord_gate::Layout;
use accord_git::Checkout;
use accord_project::Result;

/// The committer of whatever an agent commits, which tells its commits from a person's.
pub(crate) const AGENT_EMAIL: &str = "agent@accord.invalid";

/// The checkout in which a run works.
#[derive(Clone, Copy)]
pub(crate) struct Worktree<'a> {
    pub(crate) git: Checkout<'a>,
    pub(crate) start: &'a Start,
    /// The last commit that the run knows of. The files and `HEAD` may be ahead of it.
    pub(crate) commit: &'a str,
}

/// A commit message that names the run, which tells its commits from those made by hand.
pub(crate) fn commit_message(subject: &str, run: &RunId) -> String {
    format!("{subject}\n\nRun: {run}")
}

impl<'a> Worktree<'a> {
    pub(crate) fn new(folder: &'a Path, start: &'a Start, commit: &'a str) -> Self {
        Self { git: Checkout::new(folder), start, commit }
    }

    pub(crate) fn message(self, subject: &str) -> String {
        commit_message(subject, &self.start.run)
    }

    /// Commits whatever has changed, and returns the commit that is then checked out.
    pub(crate) fn commit_all(self, subject: &str) -> Result<String> {
        Ok(self.git.commit_all(&self.message(subject))?)
    }

    /// The files that differ from the commit that the run knows of.
    pub(crate) fn changed_files(self) -> Result<Vec<String>> {
        Ok(self.git.changed_since(self.commit)?)
    }

    /// The ref that keeps the versions of files that were saved while an agent worked.
    pub(super) fn versions_ref(self) -> String {
        format!("refs/accord/seen/{}", self.start.run)
    }

    /// Removes the locks that a killed git has left on the worktree and its refs.
    pub(crate) fn clear_locks(self) -> Result<()> {
        let branch = format!("refs/heads/{}", self.start.branch);
        Ok(self.git.clear_stale_locks(&[&branch, &self.versions_ref()])?)
    }

    /// Whether `path` is a decision record, or a returned version of the run's spec. Such a file is
    /// no edit of the work, and outlives a redo.
    pub(crate) fn is_record(self, path: &str) -> bool {
        let path = RepoPath::listed(path);
        let is_returned_spec = || {
            let (stem, rest) = path.file_name().rsplit_once(".v")?;
            let number = rest.split('.').next()?.parse().ok()?;
            let spec = path.parent().join(&format!("{stem}.md"));
            let is_own = stem.eq_ignore_ascii_case(self.start.goal.spec()?.as_str());
            Some(is_own && Layout::returned_copy(&spec, number) == path)
        };
        path.is_within(&RepoPath::listed(FOLDER)) || is_returned_spec() == Some(true)
    }
}
