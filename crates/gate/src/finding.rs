//! The one thing that rules produce and renderers show.

use std::ops::Range;

use accord_formats::{Problem, ProblemKind, RepoPath, Span, Text};
use serde::Serialize;

use crate::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    pub help: String,
    /// It only follows from the finding before it, so a reader needs no second excerpt.
    #[serde(skip)]
    pub follows: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub path: RepoPath,
    /// From 1. A finding about a whole file is at line 1 and has no excerpt.
    pub line: usize,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// A source line, and the bytes of it that are meant.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

/// How much of a line is kept on each side of the marked part's start.
const CONTEXT_BYTES: usize = 1000;

impl Place {
    pub fn file(path: &RepoPath) -> Self {
        Self { path: path.clone(), line: 1, excerpt: None }
    }

    pub fn within(path: &RepoPath, text: &Text, span: &Span) -> Self {
        let line = text.line_span(span.start);
        let at = span.start.clamp(line.start, line.end);
        let from =
            text.as_str().floor_char_boundary(line.start.max(at.saturating_sub(CONTEXT_BYTES)));
        let shown = text.slice(&(from..line.end.min(at + CONTEXT_BYTES)));
        let marked =
            shown.floor_char_boundary(at - from)..shown.ceil_char_boundary(span.end.max(at) - from);
        let excerpt =
            (!shown.trim().is_empty()).then(|| Excerpt { text: shown.to_owned(), marked });
        Self { path: path.clone(), line: text.line_number(span.start), excerpt }
    }
}

impl Finding {
    /// A finding with its code's usual severity.
    pub fn new(
        code: Code,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let message = message.into();
        let help = help.into();
        Self { code, severity: code.severity(), place, message, help, follows: false }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// `malformed` is the code for a broken document of this kind.
    pub fn from_problem(path: &RepoPath, text: &Text, problem: &Problem, malformed: Code) -> Self {
        let code = match problem.kind {
            ProblemKind::Unreadable => Code::UnreadableDocument,
            ProblemKind::Malformed => malformed,
            ProblemKind::Scenario => Code::ScenarioMismatch,
            ProblemKind::Placeholder => Code::Placeholder,
            ProblemKind::Advice => Code::DocumentAdvice,
        };
        Self::new(code, Place::within(path, text, &problem.span), &problem.message, &problem.help)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The first few of `items`, and how many more there are.
pub(crate) fn some_of(items: &[impl ToString]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<String> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    match items.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}
