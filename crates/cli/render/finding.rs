//! Findings and errors in rustc's style: a code, the source line, and help.

use accord_gate::{Finding, Place, Severity};
use accord_project::Error;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::escape::{is_unsafe, sanitize};

/// Each finding, with a blank line after it.
pub(crate) fn describe_findings<'a>(all: impl IntoIterator<Item = &'a Finding>) -> String {
    let mut all = all.into_iter().peekable();
    let mut text = String::new();
    while let Some(finding) = all.next() {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = level.primary_title(sanitize(&finding.message)).id(finding.code.as_str());
        let mut group = add_place(Group::with_title(title), Some(&finding.place));
        if let Some(diff) = &finding.diff {
            let lines =
                Vec::from_iter(diff.lines().map(|line| sanitize(line.replace('\t', "    "))));
            group = group
                .element(Level::NOTE.message(format!("the wrong version:\n{}", lines.join("\n"))));
        }
        if let Some(effect) = all.next_if(|next| next.follows) {
            group = group.element(
                Level::NOTE.message(sanitize(format_args!("{} [{}]", effect.message, effect.code))),
            );
        }
        text += &render_with_help(group, &finding.help);
        text += "\n\n";
    }
    text
}

/// The findings that led to an error, then the error and its next step.
pub(crate) fn describe_error(error: &Error) -> String {
    let message = accord_formats::one_line(&error.message);
    let group = add_place(
        Group::with_title(Level::ERROR.primary_title(sanitize(message))),
        error.place.as_deref(),
    );
    describe_findings(&error.findings) + &render_with_help(group, &error.help)
}

fn render_with_help(group: Group<'_>, help: &str) -> String {
    Renderer::styled().render(&[group.element(Level::HELP.message(sanitize(help)))])
}

fn add_place<'a>(group: Group<'a>, place: Option<&Place>) -> Group<'a> {
    let Some(Place { path, line, excerpt }) = place else { return group };
    let Some(excerpt) = excerpt else {
        return group.element(Origin::path(sanitize(path)).line(*line));
    };
    // A space for each byte, so that the marked range stays where it is.
    let blank = |c: char| if is_unsafe(c) { " ".repeat(c.len_utf8()) } else { c.to_string() };
    let source: String = excerpt.text.chars().map(blank).collect();
    let marked = AnnotationKind::Primary.span(excerpt.marked.clone());
    group.element(Snippet::source(source).line_start(*line).path(sanitize(path)).annotation(marked))
}
