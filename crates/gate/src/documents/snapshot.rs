//! How the rules see a repository: as files that can be read and listed.

use std::error::Error;
use std::sync::Arc;

use accord_formats::{DecodeError, Digest, MAX_DOCUMENT_BYTES, RepoPath, Text};
use accord_parallel as parallel;
use accord_source::MAX_SOURCE_BYTES;

use super::document::DecodedText;
use super::layout::{Layout, TaskRef};
use super::summary::{PrdSummary, SpecSummary, Summary, WishSummary};

/// What is at a path.
#[derive(Debug)]
pub enum Content {
    /// A file, with its bytes.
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
///
/// Only `read` and `list` are required. The other methods may be overridden to cache their answer.
pub trait Snapshot: Send + Sync {
    /// The file at `path`, if it has at most `limit` bytes. `None` if no file is there.
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError>;

    /// Every file below `folder`, sorted. A link on the way to the folder is an error.
    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError>;

    /// A summary of each spec.
    fn spec_index(&self, layout: &Layout) -> Result<Vec<SpecSummary>, ReadError> {
        read_index(self, layout)
    }

    /// A summary of each PRD.
    fn prd_index(&self, layout: &Layout) -> Result<Vec<PrdSummary>, ReadError> {
        read_index(self, layout)
    }

    /// A summary of each expectations file.
    fn wish_index(&self, layout: &Layout) -> Result<Vec<WishSummary>, ReadError> {
        read_index(self, layout)
    }

    /// Like [`Snapshot::list`], for a folder that is listed again and again.
    fn shared_list(&self, folder: &RepoPath) -> Result<Arc<[RepoPath]>, ReadError> {
        Ok(self.list(folder)?.into())
    }

    /// Every task, sorted. Those in archive subfolders are included.
    fn tasks(&self, layout: &Layout) -> Result<Arc<[TaskRef]>, ReadError> {
        let mut tasks = Vec::new();
        for folder in layout.task_folders() {
            tasks.extend(self.list(folder)?.iter().filter_map(|path| layout.task_of(path)));
        }
        tasks.sort();
        tasks.dedup();
        Ok(tasks.into())
    }

    /// Whether git ignores the file, so that no other clone has it.
    fn is_ignored(&self, _path: &RepoPath) -> bool {
        false
    }

    /// Whether a file or link is at `path`.
    fn has(&self, path: &RepoPath) -> Result<bool, ReadError> {
        Ok(self.read(path, 0)?.is_some())
    }
}

/// A document's text. `None` if there is no such file.
pub fn read_text<S: Snapshot + ?Sized>(
    snapshot: &S,
    path: &RepoPath,
) -> Result<Option<DecodedText>, ReadError> {
    Ok(snapshot.read(path, MAX_DOCUMENT_BYTES)?.map(|content| match content {
        Content::Bytes(bytes) => Text::decode(bytes),
        Content::TooLarge(size) => Err(DecodeError::too_large(size)),
        Content::Link => Err(DecodeError::link()),
    }))
}

/// The summary of one document. `None` if no such document is at `path`.
pub fn read_summary<T: Summary>(
    snapshot: &(impl Snapshot + ?Sized),
    path: &RepoPath,
) -> Result<Option<T>, ReadError> {
    Ok(read_text(snapshot, path)?.and_then(|text| T::from_text(path, text)))
}

/// Every path that has the place and name of a document with this kind of summary, sorted.
pub(crate) fn list_documents<T: Summary>(
    snapshot: &(impl Snapshot + ?Sized),
    layout: &Layout,
) -> Result<Vec<RepoPath>, ReadError> {
    let mut paths = Vec::new();
    for folder in T::folders(layout) {
        paths.extend(snapshot.list(folder)?);
    }
    paths.retain(|path| T::summarizes(&layout.kind_of(path)));
    paths.sort();
    Ok(paths)
}

fn read_index<T: Summary>(
    snapshot: &(impl Snapshot + ?Sized),
    layout: &Layout,
) -> Result<Vec<T>, ReadError> {
    let paths = list_documents::<T>(snapshot, layout)?;
    Ok(parallel::each(&paths, |path| read_summary(snapshot, path))?.flatten().collect())
}

/// The digest of a file's bytes, whichever line ends the checkout gave it. `None` if it is absent.
pub fn content_digest(files: &dyn Snapshot, path: &RepoPath) -> Result<Option<Digest>, ReadError> {
    Ok(files.read(path, MAX_SOURCE_BYTES)?.map(|content| match content {
        Content::Bytes(bytes) => Digest::of(
            bytes.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line)),
        ),
        // Stored decisions hold this digest, so the names of these variants must stay.
        other => Digest::of([format!("{other:?}")]),
    }))
}
