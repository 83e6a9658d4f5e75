//! The one thing that rules produce and renderers show.

use std::ops::Range;

use accord_formats::review::ItemId;
use accord_formats::spec::Evidence;
use accord_formats::{CriterionId, Problem, ProblemKind, RepoPath, Span, Text, WishId};
use schemars::JsonSchema;
use serde::Serialize;

use super::codes::Code;
use super::columns::Severity;

/// How much of a line is kept on each side of the marked part's start.
const CONTEXT_BYTES: usize = 1000;

/// One thing that a rule has to say about a change.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    /// The kind of finding.
    pub code: Code,
    /// Whether it blocks the change.
    pub severity: Severity,
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// What is wrong, in one sentence.
    pub message: String,
    /// The command or edit that fixes it.
    pub help: String,
    /// A few lines of a diff that show it, such as the wrong version that a test missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Box<str>>,
    /// What it is about, within the file at `place`.
    #[serde(skip)]
    pub subject: FindingSubject,
    /// The cited evidence that does not resolve, if that is what is wrong.
    #[serde(skip)]
    pub evidence: Option<Box<Evidence>>,
    /// Whether it only follows from the finding before it, and so needs no excerpt of its own.
    #[serde(skip)]
    pub follows: bool,
}

/// What a finding is about, for code that would otherwise have to read its message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FindingSubject {
    /// The file at the finding's place.
    File,
    /// A criterion of the spec at the finding's place.
    Criterion(CriterionId),
    /// A wish of the expectations file at the finding's place.
    Wish(WishId),
    /// A review item, whether recorded or still only a comment.
    ReviewItem(ItemId),
}

/// A line of a file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Place {
    /// The file, from the repository's root.
    pub path: RepoPath,
    /// The line, from 1. A finding about a whole file is at line 1.
    pub line: usize,
    /// The line's text. A finding about a whole file has none.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// A source line to show with a finding.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// The line, cut short if it is very long.
    pub text: String,
    /// The bytes of `text` to underline.
    pub marked: Range<usize>,
}

impl Place {
    /// A whole file.
    pub fn file(path: &RepoPath) -> Self {
        Self { path: path.clone(), line: 1, excerpt: None }
    }

    /// The line on which `span` starts, with an excerpt. `text` is the content of `path`.
    pub fn at_span(path: &RepoPath, text: &Text, span: &Span) -> Self {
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

    /// Whether both are the same line of the same file.
    pub(crate) fn is_same_line(&self, other: &Self) -> bool {
        self.line == other.line && self.path == other.path
    }
}

impl Finding {
    /// A finding about the file at `place`, with its code's usual severity.
    pub fn new(
        code: Code,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            code,
            severity: code.severity(),
            place,
            message: message.into(),
            help: help.into(),
            diff: None,
            subject: FindingSubject::File,
            evidence: None,
            follows: false,
        }
    }

    /// Turns a parser's problem into a finding. `malformed` is the code for a broken document of
    /// this kind.
    pub fn from_problem(path: &RepoPath, text: &Text, problem: &Problem, malformed: Code) -> Self {
        let code = match problem.kind {
            ProblemKind::Unreadable => Code::UnreadableDocument,
            ProblemKind::Malformed => malformed,
            ProblemKind::Scenario => Code::ScenarioMismatch,
            ProblemKind::Placeholder => Code::Placeholder,
            ProblemKind::Advice => Code::DocumentAdvice,
        };
        Self::new(code, Place::at_span(path, text, &problem.span), &problem.message, &problem.help)
    }

    /// The same finding with another severity.
    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn with_subject(self, subject: FindingSubject) -> Self {
        Self { subject, ..self }
    }

    pub(crate) fn about_criterion(self, id: CriterionId) -> Self {
        self.with_subject(FindingSubject::Criterion(id))
    }

    pub(crate) fn about_wish(self, id: &WishId) -> Self {
        self.with_subject(FindingSubject::Wish(id.clone()))
    }

    pub(crate) fn about_review_item(self, id: &ItemId) -> Self {
        self.with_subject(FindingSubject::ReviewItem(id.clone()))
    }

    pub(crate) fn with_diff(self, diff: Option<String>) -> Self {
        Self { diff: diff.map(Into::into), ..self }
    }

    pub(crate) fn with_evidence(self, evidence: &Evidence) -> Self {
        Self { evidence: Some(Box::new(evidence.clone())), ..self }
    }

    /// Whether it blocks the change.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Lists the first few of `items` for a message, and says how many more there are.
pub(crate) fn short_list(items: &[impl ToString]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<String> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    match items.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
