//! Reads the to-dos of a `tasks.md`.

use super::Todo;
use crate::Span;
use crate::markdown::{Block, Kind, Markdown};

/// The to-dos, and the spans of the blocks that hold nothing else and so can be dropped.
pub(super) fn read(markdown: &Markdown) -> (Vec<Todo>, Vec<Span>) {
    let mut todos = Vec::new();
    let mut redundant = Vec::new();
    // The headings above the current block, each with whether any prose stands below it.
    let mut above: Vec<(u8, &Block, bool)> = Vec::new();
    let unused =
        |(_, heading, has_prose): (u8, &Block, bool)| (!has_prose).then(|| heading.span.clone());
    for block in &markdown.blocks {
        let phase =
            above.iter().find(|(level, ..)| *level > 1).map(|(_, heading, _)| &*heading.text);
        match block.kind {
            Kind::Heading(level) => {
                let closed = above.drain(above.partition_point(|(own, ..)| *own < level)..);
                redundant.extend(closed.filter_map(unused));
                above.push((level, block, false));
            }
            Kind::Rule => redundant.push(block.span.clone()),
            _ if todo(block, phase).is_some() => {
                collect(markdown, block, phase, &mut todos);
                redundant.push(block.span.clone());
            }
            _ => {
                todos.extend(block.walk().filter_map(|nested| todo(nested, phase)));
                above.iter_mut().for_each(|(.., has_prose)| *has_prose = true);
            }
        }
    }
    redundant.extend(above.into_iter().filter_map(unused));
    if todos.is_empty() { (todos, Vec::new()) } else { (todos, redundant) }
}

/// Adds the to-do in `item`. A nested checkbox is a to-do of its own; other nested text is appended
/// to the one above it.
fn collect(markdown: &Markdown, item: &Block, phase: Option<&str>, todos: &mut Vec<Todo>) {
    let mut details = Vec::new();
    let mut nested = Vec::new();
    let mut pending: Vec<&Block> = item.children.iter().skip(1).rev().collect();
    while let Some(block) = pending.pop() {
        match block.kind {
            _ if todo(block, phase).is_some() => collect(markdown, block, phase, &mut nested),
            Kind::Item | Kind::Quote => pending.extend(block.children.iter().rev()),
            Kind::Paragraph | Kind::Heading(_) => details.push(block.text.clone()),
            _ => details.push(crate::one_line(markdown.source(&block.span))),
        }
    }
    todos.extend(todo(item, phase).map(|mut todo| {
        if !details.is_empty() {
            todo.content = format!("{} — {}", todo.content, details.join("; "));
        }
        todo
    }));
    todos.append(&mut nested);
}

fn todo(item: &Block, phase: Option<&str>) -> Option<Todo> {
    let lead = item.lead().filter(|_| item.kind == Kind::Item)?;
    let (mark, rest) = lead.text.strip_prefix('[')?.split_once(']')?;
    let status = super::body::status_of(mark)?;
    let (rest, remark) = rest.strip_prefix('*').map_or((rest, ""), |rest| (rest, " (optional)"));
    let is_id = |word: &str| {
        let number = word.strip_prefix('T').unwrap_or(word);
        number.starts_with(|c: char| c.is_ascii_digit()) && (word != number || word.contains('.'))
    };
    let (id, text) = match rest.trim().split_once(' ').filter(|(word, _)| is_id(word)) {
        Some((id, text)) => (Some(id.trim_end_matches(['.', ':']).to_owned()), text),
        None => (None, rest.trim()),
    };
    Some(Todo {
        id,
        content: format!("{text}{remark}"),
        status: status.to_owned(),
        phase: phase.map(str::to_owned),
        dependencies: Vec::new(),
    })
}
