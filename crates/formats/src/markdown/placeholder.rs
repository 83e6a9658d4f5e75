//! Recognizes template text that nobody has replaced.

use crate::{Problem, ProblemKind, Span};

/// The text that templates write where a person still has to fill something in.
pub const PLACEHOLDER: &str = "TODO(accord)";

/// The problem for a placeholder at `span`.
pub(crate) fn placeholder_problem(span: Span) -> Problem {
    let help = "replace it with what is really wanted";
    Problem::new(ProblemKind::Placeholder, span, "this placeholder was never filled in", help)
}

/// Whether the whole of `value` is a placeholder, such as `TBD` or `<name>`.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let wrapped = |open: &str, close: &str| {
        let inner = value.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        inner.is_some_and(|inner| !inner.contains(close))
    };
    let word = value.trim_matches(|c: char| !c.is_alphanumeric());
    word.is_empty()
        || ["todo", "tbd", "tba", "fixme", "xxx"].iter().any(|w| word.eq_ignore_ascii_case(w))
        || value.starts_with("TODO:")
        || value.contains("[NEEDS CLARIFICATION")
        || wrapped("<", ">")
        || wrapped("{{", "}}")
        || wrapped("{", "}")
        || wrapped("[", "]")
}
