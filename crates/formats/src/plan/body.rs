//! Reads the title and the to-dos from a plan's Markdown, and repairs fences and comments that are
//! never closed.

use super::Todo;
use crate::markdown::{Block, Kind, Markdown};
use crate::text::label_key;
use crate::{Splice, Text};

/// The most repairs made to one body. Each one parses it again.
const MAX_REPAIRS: usize = 50;

fn parse(body: &str) -> Option<Markdown> {
    Markdown::parse(&Text::from(body), 0).ok()
}

pub(super) fn title(body: &str) -> Option<String> {
    parse(body)?.title().map(str::to_owned).filter(|title| !title.is_empty())
}

/// The title that the body opens with, and the rest.
pub(super) fn split_title(body: &str) -> Option<(&str, &str)> {
    let markdown = parse(body)?;
    let first = markdown.blocks.first().filter(|block| block.kind == Kind::Heading(1))?;
    body.split_at_checked(markdown.with_trailing_comments(&first.span).end)
}

/// The top-level checkboxes below each "To-dos" heading.
pub(super) fn todos(body: &str) -> Vec<Todo> {
    let mut todos = Vec::new();
    let mut section = None;
    let mut phase = None;
    for block in parse(body).iter().flat_map(|markdown| &markdown.blocks) {
        match block.kind {
            Kind::Heading(level) if is_todo_heading(&block.text) => {
                section = Some(level);
                phase = None;
            }
            Kind::Heading(level) if section.is_some_and(|own| level > own) => {
                phase = Some(block.text.clone());
            }
            Kind::Heading(_) => section = None,
            Kind::Item if section.is_some() => todos.extend(todo(block, phase.clone())),
            _ => {}
        }
    }
    todos
}

fn is_todo_heading(heading: &str) -> bool {
    let key = label_key(heading.split('(').next().unwrap_or_default());
    let key = key.trim_start_matches(char::is_numeric).trim_start_matches("implementation");
    ["todo", "todos", "todolist"].contains(&key)
}

/// Reads a checkbox item. A ticked one is not done while a checkbox below it is open.
fn todo(item: &Block, phase: Option<String>) -> Option<Todo> {
    let (status, content) = checkbox(item)?;
    let is_open = |(status, _): (&str, &str)| matches!(status, "pending" | "in_progress");
    let is_partial = status == "completed" && item.walk().filter_map(checkbox).any(is_open);
    let status = if is_partial { "in_progress" } else { status };
    Some(Todo { content: content.to_owned(), status: status.into(), phase, ..Todo::default() })
}

/// The status and the text of a checkbox item.
fn checkbox(item: &Block) -> Option<(&'static str, &str)> {
    let (mark, content) = item.lead()?.text.strip_prefix('[')?.split_once(']')?;
    let status = status_of(mark)?;
    let content = content.trim();
    let is_struck = status != "in_progress" && content.starts_with("~~") && content.ends_with("~~");
    Some((if is_struck { "cancelled" } else { status }, content))
}

/// The status that the mark in a checkbox stands for. An unknown symbol means that the work is
/// still open.
pub(super) fn status_of(mark: &str) -> Option<&'static str> {
    match mark.trim().as_bytes() {
        [] => Some("pending"),
        [b'x' | b'X'] => Some("completed"),
        [sign] if sign.is_ascii_punctuation() => Some("in_progress"),
        _ => None,
    }
}

/// Closes each code fence and comment that is left open, since it would hide the rest of the PRD.
pub(super) fn close_open_blocks(body: &str) -> String {
    let mut text = Text::from(format!("{}\n", body.trim_end()));
    for _ in 0..MAX_REPAIRS {
        let Some(repair) = first_repair(&text) else { break };
        text = text.spliced(vec![repair]);
    }
    text.as_str().to_owned()
}

fn first_repair(text: &Text) -> Option<Splice> {
    let markdown = Markdown::parse(text, 0).ok()?;
    let source = text.as_str();
    // A `-->` in a later Mermaid diagram may close a comment by accident.
    let ends_in_fence =
        markdown.comments.iter().filter(|span| text.slice(span).matches("\n```").count() % 2 == 1);
    let comment = (markdown.problems.iter().map(|problem| &problem.span).chain(ends_in_fence))
        .filter(|span| text.slice(span).starts_with("<!--"))
        .map(|span| Splice::replace(span.start..span.start + 1, "&lt;"));
    let fences = (markdown.walk())
        .filter(|block| matches!(block.kind, Kind::Fence { closed: false, .. }))
        .filter_map(|block| {
            let code = text.slice(&block.span);
            let mark = code.chars().next()?;
            let fence: String = code.chars().take_while(|c| *c == mark).collect();
            let margin = source.get(text.line_span(block.span.start).start..block.span.start)?;
            let margin = margin.replace(|c: char| c != '>' && c != '\t', " ");
            // Close the fence before the next heading. That takes `##`, since `#` starts a comment
            // in many languages.
            let length = code.find("\n\n##").unwrap_or(code.len());
            Some(Splice::insert(block.span.start + length, format!("\n{margin}{fence}")))
        });
    comment.chain(fences).min_by_key(|splice| splice.span.start)
}
