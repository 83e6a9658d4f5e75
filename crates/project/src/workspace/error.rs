use accord_gate::{Finding, Place, ReadError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an action did not happen, and what to do next.
#[derive(Debug)]
pub struct Error {
    pub fault: ErrorKind,
    pub message: String,
    pub help: String,
    pub place: Option<Box<Place>>,
    /// What is wrong with the document that was to be edited.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request was understood, and the answer is no.
    Refused,
    /// Usage, settings or git: there is no answer.
    CannotJudge,
}

impl Error {
    pub fn cannot(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            fault: ErrorKind::CannotJudge,
            message: message.into(),
            help: help.into(),
            place: None,
            findings: Vec::new(),
        }
    }

    pub fn refused(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { fault: ErrorKind::Refused, ..Self::cannot(message, help) }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { place: Some(Box::new(place)), ..self }
    }

    /// Keeps the errors among `findings` as the causes.
    pub(crate) fn because(self, mut findings: Vec<Finding>) -> Self {
        findings.retain(Finding::is_error);
        Self { findings, ..self }
    }
}

/// Something amiss that stops nothing, and what to do about it.
#[derive(Debug)]
pub struct Warning {
    pub message: String,
    pub help: String,
}

impl Warning {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}

impl From<Error> for Warning {
    fn from(error: Error) -> Self {
        Self::new(error.message, error.help)
    }
}

impl From<accord_git::Error> for Error {
    fn from(error: accord_git::Error) -> Self {
        Self::cannot(error.message, error.help)
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self::cannot(
            error.to_string(),
            "accord does not guess at what it cannot read; mend the cause and try again",
        )
    }
}

impl From<accord_prove::Interrupted> for Error {
    fn from(_: accord_prove::Interrupted) -> Self {
        Self::cannot("interrupted; all that was started has been stopped", "run the command again")
    }
}
