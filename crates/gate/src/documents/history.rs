//! How the rules see the commits of a change.

use accord_formats::RepoPath;

use super::snapshot::{ReadError, Snapshot};

/// The commits between a change's base and its head.
pub trait History: Sync {
    /// The commits that added, edited or removed a file below one of `folders`, oldest first.
    fn commits_touching(&self, folders: &[&RepoPath]) -> Result<Vec<CommitChanges<'_>>, ReadError>;

    /// The repository's other branches, each with its name, as far as the caller wants them read.
    fn other_branches(&self) -> Result<Vec<NamedBranch<'_>>, ReadError>;

    /// The files in which two commits differ. `None` if the repository lacks one of them.
    fn changed_between(&self, old: &str, new: &str) -> Result<Option<Vec<RepoPath>>, ReadError>;
}

/// A branch's name, and its files.
pub type NamedBranch<'a> = (String, Box<dyn Snapshot + 'a>);

/// What one commit changed.
pub struct CommitChanges<'a> {
    /// The commit's full ID.
    pub commit: String,
    /// Its files.
    pub files: Box<dyn Snapshot + 'a>,
    /// The files of its first parent.
    pub before: Box<dyn Snapshot + 'a>,
    /// The paths that differ from every parent, sorted.
    pub paths: Vec<RepoPath>,
}
