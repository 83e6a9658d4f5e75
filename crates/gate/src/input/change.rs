//! How the head differs from the protected branch.

use accord_formats::RepoPath;

use crate::documents::{Document, Format, History, ReadError, Snapshot};

/// The difference between the base and the head.
pub struct Change<'a> {
    /// The files of the commit that the head is compared with.
    pub base: &'a dyn Snapshot,
    /// Later states of the protected branch. Their content is no part of the change.
    pub landed: Vec<&'a dyn Snapshot>,
    /// The files that differ from the base and from each state in `landed`, sorted.
    pub paths: Vec<RepoPath>,
    /// The specs and task files among `paths` that the head lacks.
    pub deleted: Vec<RepoPath>,
    /// The names of the branches that the change comes from.
    pub branches: Vec<String>,
    /// The change's own commits.
    pub commits: Vec<Commit>,
    /// Whether the head is a commit, as opposed to the index or the work tree.
    pub is_committed: bool,
    /// Reads what each of those commits changed.
    pub history: &'a dyn History,
}

/// One commit of a change.
pub struct Commit {
    /// Its whole message.
    pub message: String,
    /// Whether it has more than one parent.
    pub is_merge: bool,
}

impl<'a> Change<'a> {
    /// Whether the change adds, edits or deletes `path`.
    pub(crate) fn touches(&self, path: &RepoPath) -> bool {
        self.paths.binary_search(path).is_ok()
    }

    /// The base, and then the later states of the protected branch.
    pub(crate) fn earlier_states(&self) -> impl Iterator<Item = &'a dyn Snapshot> {
        std::iter::once(self.base).chain(self.landed.iter().copied())
    }

    /// Each version of a document from before the change, the base's first.
    pub(crate) fn earlier_versions<T: Format>(
        &self,
        path: &RepoPath,
    ) -> Result<Vec<Document<T>>, ReadError> {
        self.earlier_states()
            .filter_map(|snapshot| Document::read(snapshot, path).transpose())
            .collect()
    }
}

/// Searches the protected branch for what a change reverts. `None` if it is no exact revert.
pub type FindRevert<'a> = &'a (dyn Fn() -> Result<Option<Revert>, ReadError> + Sync);

/// A change that does nothing but take back commits of the protected branch.
pub struct Revert {
    /// The first file that it changes.
    pub path: RepoPath,
    /// The commits that it takes back.
    pub commits: Vec<RevertedCommit>,
}

/// A commit that a change takes back.
pub struct RevertedCommit {
    /// Its full ID.
    pub id: String,
    /// Its whole message.
    pub message: String,
}
