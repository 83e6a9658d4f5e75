//! Criteria from the documents of OpenSpec, spec-kit and Kiro, wherever they stand in a PRD.
//!
//! Heading levels count only in relation to each other, since a PRD nests several documents.

mod kiro;
mod openspec;
mod speckit;
mod steps;
mod unfinished;
mod words;

use std::collections::HashMap;

pub(crate) use openspec::{has_delta_heading, has_requirement_heading};
pub(super) use unfinished::is_template;
pub(super) use words::{
    asks_nothing, is_named, is_normative, lists_requirements, opening_id, without_id,
};

use super::Requirement;
use crate::markdown::{Block, Kind, Markdown};
use crate::text::label_key;
use crate::wording;

/// Empty unless the PRD has the structure of one of the three formats.
pub(super) fn read(markdown: &Markdown) -> Vec<Requirement> {
    let sections = sections(markdown);
    let readers = [openspec::read, kiro::read, speckit::read];
    let asked: Vec<Requirement> =
        readers.iter().flat_map(|read| read(markdown, &sections)).collect();
    // An open question counts even where a document has strayed from its format.
    if asked.is_empty() && sections.iter().all(|section| section.file() != Some("spec.md")) {
        return asked;
    }
    let mut asked = unfinished::without_leftovers(asked);
    asked.extend(unfinished::open_questions(&sections, &asked));
    merged(asked)
}

/// The blocks from one heading to the next.
struct Section<'a> {
    /// The headings above it, outermost first, then its own.
    path: Vec<&'a Block>,
    blocks: &'a [Block],
}

impl<'a> Section<'a> {
    fn title(&self) -> &'a str {
        self.path.last().map_or("", |heading| &heading.text)
    }

    /// Its own heading, then those above it.
    fn titles(&self) -> impl Iterator<Item = &'a str> + use<'a, '_> {
        self.path.iter().rev().map(|heading| heading.text.as_str())
    }

    fn is_under(&self, words: &[&str]) -> bool {
        self.titles().any(|title| mentions(title, words))
    }

    /// The imported file that it is part of: a PRD heads each with `Title (file.md)`.
    fn file(&self) -> Option<&'a str> {
        self.path.iter().find_map(|heading| {
            let (_, file) = heading.text.strip_suffix(')')?.rsplit_once(" (")?;
            file.ends_with(".md").then_some(file)
        })
    }
}

/// Designs and task lists quote requirements without making any, so they are left out.
fn sections(markdown: &Markdown) -> Vec<Section<'_>> {
    let level = |block: &Block| if let Kind::Heading(level) = block.kind { level } else { 0 };
    let mut sections = Vec::new();
    let mut path = Vec::<&Block>::new();
    for run in markdown.blocks.chunk_by(|_, next| level(next) == 0) {
        let mut blocks = run;
        if let Some((heading, rest)) = run.split_first().filter(|(first, _)| level(first) > 0) {
            path.retain(|above| level(above) < level(heading));
            path.push(heading);
            blocks = rest;
        }
        sections.push(Section { path: path.clone(), blocks });
    }
    sections.retain(|section| {
        let file = section.file().unwrap_or_default().to_lowercase();
        !matches!(file.as_str(), "design.md" | "plan.md" | "tasks.md")
    });
    sections
}

/// Whether `text` has one of `words`, which are spelled as `label_key` gives them.
fn mentions(text: &str, words: &[&str]) -> bool {
    let key = label_key(text);
    words.iter().any(|word| key.contains(word))
}

/// A block and all below it on one line, without a checkbox.
fn line_of(markdown: &Markdown, block: &Block) -> String {
    let mut line = String::new();
    for part in block.walk() {
        match part.kind {
            Kind::Paragraph => append(&mut line, unboxed(&part.text)),
            Kind::Fence { .. } | Kind::IndentedCode => append(&mut line, &code(markdown, part)),
            Kind::Table => append(&mut line, "(the table in the PRD)"),
            _ => {}
        }
    }
    line
}

/// A code block as a span. A long one would drown the sentence that it illustrates.
fn code(markdown: &Markdown, block: &Block) -> String {
    let lines = markdown.lines(&block.span).map(|(_, line)| line);
    let lines: Vec<&str> =
        lines.filter(|line| !line.starts_with("```") && !line.starts_with("~~~")).collect();
    let code = crate::one_line(&lines.join(" "));
    match code.len() {
        0 => code,
        1..=160 if !code.contains('`') => format!("`{code}`"),
        _ => "(the code block in the PRD)".to_owned(),
    }
}

fn append(line: &mut String, part: &str) {
    if part.is_empty() {
        return;
    }
    if !line.is_empty() {
        line.push_str(if line.ends_with([':', '.', ';', ',', '。', '：']) { " " } else { "; " });
    }
    line.push_str(part);
}

pub(super) fn unboxed(text: &str) -> &str {
    let rest =
        ["[ ] ", "[x] ", "[X] ", "[-] ", "[~] "].iter().find_map(|mark| text.strip_prefix(mark));
    rest.unwrap_or(text)
}

/// What is asked twice is one criterion, with the scenarios and origins of both.
fn merged(all: Vec<Requirement>) -> Vec<Requirement> {
    let mut kept = Vec::<Requirement>::new();
    let mut places = HashMap::new();
    for asked in all.into_iter().filter(|asked| !asked.text.is_empty()) {
        let place = *places.entry(wording(&asked.text)).or_insert(kept.len());
        match kept.get_mut(place) {
            None => kept.push(asked),
            Some(first) => {
                append(&mut first.origin, &asked.origin);
                for story in asked.stories {
                    if !first.stories.contains(&story) {
                        first.stories.push(story);
                    }
                }
            }
        }
    }
    kept
}
