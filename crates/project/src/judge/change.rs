//! The two ends of a change: the [`Head`] that is judged, and the [`Base`] that it is compared with.

use std::fmt;

use accord_git::{Files, Oid, Repo};

use crate::Result;

/// The content that is judged, and where it comes from.
pub(crate) struct Head<'r> {
    pub(super) files: Files<'r>,
    /// `None` for the work tree or the index.
    pub(super) commit: Option<Oid>,
    /// The commit and those that it squashes, or the commits that uncommitted content is made from.
    pub(super) tips: Vec<Oid>,
    /// The branches that the change comes from. Their names can bring a task into scope.
    pub(super) branches: Vec<String>,
}

impl<'r> Head<'r> {
    /// The content of a commit.
    pub(crate) fn of_commit(repo: &'r Repo, commit: Oid) -> Result<Self> {
        Ok(Self::new(Files::of_commit(repo, commit)?, Some(commit), vec![commit]))
    }

    /// The work tree, with the commit that is checked out.
    pub(crate) fn of_work_tree(repo: &'r Repo, checked_out: Option<Oid>) -> Result<Self> {
        Ok(Self::new(Files::of_work_tree(repo, checked_out)?, None, Vec::from_iter(checked_out)))
    }

    /// The index, which is about to become a commit with these `parents`.
    pub(crate) fn of_index(repo: &'r Repo, parents: Vec<Oid>) -> Result<Self> {
        Ok(Self::new(Files::of_index(repo)?, None, parents))
    }

    fn new(files: Files<'r>, commit: Option<Oid>, tips: Vec<Oid>) -> Self {
        Self { files, commit, tips, branches: Vec::new() }
    }

    /// Adds the names of branches that the change comes from.
    pub(crate) fn with_branches(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.branches.extend(names);
        self
    }

    /// Adds the commits that a squash merge brings in, the newest first.
    pub(crate) fn with_squashed(mut self, commits: impl IntoIterator<Item = Oid>) -> Self {
        self.tips.extend(commits);
        self
    }

    /// The files that are judged.
    pub(crate) fn files(&self) -> &Files<'r> {
        &self.files
    }

    /// The commit that is judged. `None` for the work tree or the index.
    pub(crate) fn commit(&self) -> Option<Oid> {
        self.commit
    }

    /// The commits that the content is made from, its own or the checked-out one first.
    pub(crate) fn tips(&self) -> &[Oid] {
        &self.tips
    }
}

impl fmt::Display for Head<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.commit, self.tips.first()) {
            (Some(commit), _) => write!(f, "the commit {commit}")?,
            (None, Some(tip)) => write!(f, "uncommitted files on top of {tip}")?,
            (None, None) => write!(f, "uncommitted files, before the first commit")?,
        }
        write!(f, ", from the branches {:?}", self.branches)
    }
}

/// What a [`Head`] is compared with.
pub(crate) struct Base {
    /// Where the change starts. With `None`, every document is judged.
    pub(crate) commit: Option<Oid>,
    /// What to call it in messages. With a name and no commit, the two histories do not meet.
    pub(crate) name: Option<String>,
    /// Other states of the protected branch. A file that is the same in one is no part of the change.
    pub(crate) landed: Vec<Oid>,
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.commit, self.name.as_deref()) {
            (Some(commit), name) => {
                write!(f, "{commit}, where the head forks from {}", name.unwrap_or("its branch"))
            }
            (None, Some(name)) => write!(f, "none, since the head shares no history with {name}"),
            (None, None) => write!(f, "none, since there is no other branch to compare with"),
        }
    }
}
