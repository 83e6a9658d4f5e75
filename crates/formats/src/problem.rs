//! What a parser has to say about a document.

use std::ops::Range;

/// A range of bytes in a document, counted from its first byte (a BOM included).
pub type Span = Range<usize>;

/// How a problem bears on the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// Another encoding, or past a limit: nothing could be read.
    Unreadable,
    /// The structure is broken or ambiguous.
    Malformed,
    /// A criterion and the scenarios do not pair up.
    Scenario,
    /// Template text that nobody replaced.
    Placeholder,
    /// Worth a look, but the document means one thing.
    Advice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Span,
    pub message: String,
    pub help: String,
}

impl Problem {
    pub fn new(
        kind: ProblemKind,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { kind, span, message: message.into(), help: help.into() }
    }

    pub fn malformed(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ProblemKind::Malformed, span, message, help)
    }

    pub fn advice(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(ProblemKind::Advice, span, message, help)
    }

    /// Whether the document cannot be trusted to mean what was read from it.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, ProblemKind::Unreadable | ProblemKind::Malformed)
    }
}
