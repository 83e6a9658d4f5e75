//! The error that every action returns, and the warning that does not stop one.

use std::error::Error as StdError;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use accord_gate::{Finding, Place, ReadError};

/// A result whose error is an [`Error`] unless stated otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an action did not happen, and what to do next.
#[derive(Clone, Debug)]
pub struct Error {
    /// Decides the exit code and the HTTP status.
    pub kind: ErrorKind,
    /// What went wrong. It is complete for a user, so it includes the text of the direct cause.
    pub message: String,
    /// What the user can do next.
    pub help: String,
    /// The file and line at fault, if there is one.
    pub place: Option<Box<Place>>,
    /// What is wrong with the document that the action needed.
    pub findings: Vec<Finding>,
    cause: Option<Cause>,
}

/// Whose problem an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request was understood, and the answer is no. Exit code 1, HTTP 409.
    Refused,
    /// The request or the settings have a mistake. Exit code 2, HTTP 400.
    Invalid,
    /// The request names something that does not exist. Exit code 2, HTTP 404.
    NotFound,
    /// Git, the disk or another program failed. Exit code 2, HTTP 500.
    Failed,
}

/// The lower error behind an [`Error`].
#[derive(Clone, Debug)]
enum Cause {
    /// The message adds to what this error says.
    Source(Arc<dyn StdError + Send + Sync>),
    /// The message is this error's own, so the chain of causes continues below it.
    Wrapped(Arc<dyn StdError + Send + Sync>),
}

impl Error {
    fn new(kind: ErrorKind, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            help: help.into(),
            place: None,
            findings: Vec::new(),
            cause: None,
        }
    }

    /// An error of the kind [`ErrorKind::Refused`].
    pub fn refused(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message, help)
    }

    /// An error of the kind [`ErrorKind::Invalid`].
    pub fn invalid(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message, help)
    }

    /// An error of the kind [`ErrorKind::NotFound`].
    pub fn not_found(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message, help)
    }

    /// An error of the kind [`ErrorKind::Failed`].
    pub fn failed(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message, help)
    }

    /// A failed operation on the file at `path`. `action` is a verb, such as "read".
    pub fn io(action: &str, path: &Path, cause: std::io::Error) -> Self {
        accord_git::Error::io(action, path, cause).into()
    }

    /// A failure that takes its message from `error`.
    fn wrapping(error: impl StdError + Send + Sync + 'static, help: impl Into<String>) -> Self {
        let failure = Self::failed(error.to_string(), help);
        Self { cause: Some(Cause::Wrapped(Arc::new(error))), ..failure }
    }

    /// Keeps `cause` as the [`source`](StdError::source). The message stays as it is.
    pub fn caused_by(self, cause: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self { cause: Some(Cause::Source(cause.into().into())), ..self }
    }

    /// Appends `: CAUSE` to the message, and keeps `cause` as the [`source`](StdError::source).
    pub fn because(self, cause: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        let cause = cause.into();
        Self { message: format!("{}: {cause}", self.message), ..self }.caused_by(cause)
    }

    /// The same error, with a next step that fits the caller's situation better.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// The same error, of another kind.
    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Attaches those of `findings` that are errors.
    pub fn with_findings(self, mut findings: Vec<Finding>) -> Self {
        findings.retain(Finding::is_error);
        Self { findings, ..self }
    }

    /// Attaches the file and line at fault.
    pub(crate) fn at(self, place: Place) -> Self {
        Self { place: Some(Box::new(place)), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        match self.cause.as_ref()? {
            Cause::Source(error) => Some(&**error),
            Cause::Wrapped(error) => error.source(),
        }
    }
}

impl From<accord_git::Error> for Error {
    fn from(error: accord_git::Error) -> Self {
        let help = error.help.clone();
        Self::wrapping(error, help)
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        let help = "accord does not guess at what it cannot read; fix the cause and try again";
        Self::wrapping(error, help)
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}

impl From<accord_prove::Interrupted> for Error {
    fn from(_: accord_prove::Interrupted) -> Self {
        Self::failed("interrupted; all that was started has been stopped", "run the command again")
    }
}

/// A problem that does not stop the action, and what to do about it.
#[derive(Debug)]
pub struct Warning {
    /// What is wrong.
    pub message: String,
    /// What the user can do about it.
    pub help: String,
}

impl Warning {
    /// A warning with its next step.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}

impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        Self::new(error.message, error.help)
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    fn chain(error: &Error) -> Vec<String> {
        let first: &dyn StdError = error;
        std::iter::successors(Some(first), |&it| it.source()).map(|it| it.to_string()).collect()
    }

    #[test]
    fn an_error_that_crosses_crates_keeps_its_cause_and_is_listed_once() {
        let from_disk = Error::io("read", Path::new("a.md"), io::Error::other("disk on fire"));
        let error = Error::from(ReadError::from(from_disk));
        assert_eq!(error.kind, ErrorKind::Failed);
        assert_eq!(chain(&error), ["cannot read a.md: disk on fire", "disk on fire"]);
    }

    #[test]
    fn because_completes_the_message_and_keeps_the_kind() {
        let error = Error::invalid("cannot use it", "retry").because(io::Error::other("too big"));
        assert_eq!(error.kind, ErrorKind::Invalid);
        assert_eq!(chain(&error), ["cannot use it: too big", "too big"]);
    }
}
