//! The error for a git command or file operation that failed.

use std::path::Path;

use accord_gate::ReadError;

/// A result whose error is an [`Error`] unless stated otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any error that can be the cause of ours.
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Git or the disk did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What went wrong. It includes the text of the direct cause.
    pub message: String,
    /// What the user can do next.
    pub help: String,
    source: Option<Cause>,
}

impl Error {
    /// An error that has no other error as its cause.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), source: None }
    }

    /// A failed operation on the file at `path`. `action` is a verb, such as "read".
    pub fn io(action: &str, path: &Path, cause: impl Into<Cause>) -> Self {
        let cause = cause.into();
        let message = format!("cannot {action} {}: {cause}", path.display());
        Self::new(message, "check the path's permissions and the free space on its disk")
            .caused_by(cause)
    }

    pub(crate) fn caused_by(self, cause: impl Into<Cause>) -> Self {
        Self { source: Some(cause.into()), ..self }
    }

    /// The same error, with a next step that fits the caller's situation better.
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        let message = format!("cannot read the repository's objects: {}", error.message());
        Self::new(message, "fetch what is missing, or run `git fsck`").caused_by(error)
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}
