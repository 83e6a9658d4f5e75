use std::path::Path;

use accord_gate::ReadError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Git or the disk did not do what was asked.
#[derive(Debug)]
pub struct Error {
    pub message: String,
    pub help: String,
}

impl Error {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }

    /// `action` is a verb, such as "read".
    pub fn io(action: &str, path: &Path, error: impl std::fmt::Display) -> Self {
        let message = format!("cannot {action} {}: {error}", path.display());
        Self::new(message, "check the path's permissions and the free space on its disk")
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        let message = format!("cannot read the repository's objects: {}", error.message());
        Self::new(message, "fetch what is missing, or run `git fsck`")
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        Self(error.message)
    }
}
