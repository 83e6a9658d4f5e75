//! How the rules see a repository.

use std::error::Error;
use std::sync::Arc;

use accord_formats::source::MAX_SOURCE_BYTES;
use accord_formats::{Digest, RepoPath};

use crate::{Layout, PrdSummary, SpecSummary, TaskRef, WishSummary, index};

/// What is at a path.
#[derive(Debug)]
pub enum Content {
    Bytes(Vec<u8>),
    /// A file of this many bytes, more than was asked for.
    TooLarge(u64),
    /// A symbolic link or a submodule, at the path or on the way to it.
    Link,
}

/// A read that failed. It never means "absent": the gate stops and says that it cannot judge.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct ReadError(Arc<dyn Error + Send + Sync>);

impl ReadError {
    /// Wraps the error that git or the disk gave. Its message and its causes are kept.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(cause.into().into())
    }
}

/// The files of one commit, index or work tree.
pub trait Snapshot: Send + Sync {
    /// `None` if no file is there.
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError>;

    /// Every file below `folder`, in order. A link on the way to it is an error.
    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError>;

    /// What each spec refers to. An implementation may cache this, but not change it.
    fn spec_index(&self, layout: &Layout) -> Result<Vec<SpecSummary>, ReadError> {
        index::read_all(self, layout)
    }

    /// Where each PRD was imported from. An implementation may cache this too.
    fn prd_index(&self, layout: &Layout) -> Result<Vec<PrdSummary>, ReadError> {
        index::read_all(self, layout)
    }

    /// What the met wishes of each task cite. An implementation may cache this too.
    fn wish_index(&self, layout: &Layout) -> Result<Vec<WishSummary>, ReadError> {
        index::read_all(self, layout)
    }

    /// As [`Snapshot::list`], for a folder that is asked for again and again.
    fn shared_list(&self, folder: &RepoPath) -> Result<Arc<[RepoPath]>, ReadError> {
        Ok(self.list(folder)?.into())
    }

    /// Every task. An implementation may cache this too.
    fn tasks(&self, layout: &Layout) -> Result<Arc<[TaskRef]>, ReadError> {
        Ok(layout.tasks(self)?.into())
    }

    /// Whether git ignores the file, which then is in no other clone.
    fn is_ignored(&self, _path: &RepoPath) -> bool {
        false
    }

    fn has(&self, path: &RepoPath) -> Result<bool, ReadError> {
        Ok(self.read(path, 0)?.is_some())
    }
}

/// The change's own commits.
pub trait History: Sync {
    /// The commits that added, edited or removed a file below one of `folders`, oldest first.
    fn written(&self, folders: &[&RepoPath]) -> Result<Vec<CommitChanges<'_>>, ReadError>;

    /// The files in which two commits differ. `None` if one of them is not here.
    fn changed_between(&self, old: &str, new: &str) -> Result<Option<Vec<RepoPath>>, ReadError>;
}

pub struct CommitChanges<'a> {
    pub commit: String,
    pub files: Box<dyn Snapshot + 'a>,
    /// Those of its first parent.
    pub before: Box<dyn Snapshot + 'a>,
    /// Those that differ from every parent, in order.
    pub paths: Vec<RepoPath>,
}

/// The digest of a file's bytes, whichever line ends the checkout gave it.
pub fn content_digest(files: &dyn Snapshot, path: &RepoPath) -> Result<Option<Digest>, ReadError> {
    Ok(files.read(path, MAX_SOURCE_BYTES)?.map(|content| match content {
        Content::Bytes(bytes) => Digest::of(
            bytes.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line)),
        ),
        other => Digest::of([format!("{other:?}")]),
    }))
}
