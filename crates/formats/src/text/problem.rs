//! What a parser reports about a document or a single value.

use std::borrow::Cow;
use std::ops::Range;

/// A range of bytes in a document, counted from its first byte (a BOM included).
pub type Span = Range<usize>;

/// What kind of problem it is. This decides which finding the gate reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// Nothing could be read: the file has another encoding, or exceeds a limit.
    Unreadable,
    /// The structure is broken or ambiguous.
    Malformed,
    /// A criterion has no scenario, or a scenario has no criterion.
    Scenario,
    /// Template text that nobody replaced.
    Placeholder,
    /// Worth a look, but the document's meaning is clear.
    Advice,
}

/// Something that is wrong at one place in a document.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    /// How serious it is.
    pub kind: ProblemKind,
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Problem {
    /// A problem of any kind.
    pub fn new(
        kind: ProblemKind,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { kind, span, message: message.into(), help: help.into() }
    }

    /// A problem of the kind [`ProblemKind::Malformed`].
    pub fn malformed(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ProblemKind::Malformed, span, message, help)
    }

    /// A problem of the kind [`ProblemKind::Advice`].
    pub fn advice(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ProblemKind::Advice, span, message, help)
    }

    /// Whether the values that were read from the document cannot be trusted.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, ProblemKind::Unreadable | ProblemKind::Malformed)
    }
}

/// An ID, keyword or other short value that cannot be parsed. The message says how to write it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidValue(Cow<'static, str>);

impl InvalidValue {
    pub(crate) fn new(message: impl Into<Cow<'static, str>>) -> Self {
        Self(message.into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

/// Lets the message serve as the help text of a [`Problem`] or of another error.
impl From<InvalidValue> for String {
    fn from(error: InvalidValue) -> Self {
        error.0.into_owned()
    }
}
