//! Findings and errors in rustc's manner: a code, the source line, and help.

use accord_gate::{Finding, Place, Severity};
use accord_project::Error;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{is_unsafe, safe};

/// Each finding, with a blank line after it.
pub(crate) fn findings<'a>(all: impl IntoIterator<Item = &'a Finding>) -> String {
    let mut all = all.into_iter().peekable();
    let mut text = String::new();
    while let Some(finding) = all.next() {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = level.primary_title(safe(&finding.message)).id(finding.code.as_str());
        let mut group = located(Group::with_title(title), Some(&finding.place));
        if let Some(effect) = all.next_if(|next| next.follows) {
            group = group.element(
                Level::NOTE.message(safe(format_args!("{} [{}]", effect.message, effect.code))),
            );
        }
        text += &with_help(group, &finding.help);
        text += "\n\n";
    }
    text
}

pub(crate) fn error(error: &Error) -> String {
    let message = accord_formats::one_line(&error.message);
    let group = located(
        Group::with_title(Level::ERROR.primary_title(safe(message))),
        error.place.as_deref(),
    );
    findings(&error.findings) + &with_help(group, &error.help)
}

fn with_help(group: Group<'_>, help: &str) -> String {
    Renderer::styled().render(&[group.element(Level::HELP.message(safe(help)))])
}

fn located<'a>(group: Group<'a>, place: Option<&Place>) -> Group<'a> {
    let Some(Place { path, line, excerpt }) = place else { return group };
    let Some(excerpt) = excerpt else { return group.element(Origin::path(safe(path)).line(*line)) };
    // Byte for byte, so that the marked range stays where it is.
    let blank = |c: char| if is_unsafe(c) { " ".repeat(c.len_utf8()) } else { c.to_string() };
    let source: String = excerpt.text.chars().map(blank).collect();
    let marked = AnnotationKind::Primary.span(excerpt.marked.clone());
    group.element(Snippet::source(source).line_start(*line).path(safe(path)).annotation(marked))
}
