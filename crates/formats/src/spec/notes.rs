//! The lists of a spec that are no part of its contract: open questions and assumptions.

use super::Spec;
use super::contract::list_item;
use crate::frontmatter::Frontmatter;
use crate::markdown::{Block, Kind, Markdown, PLACEHOLDER, fenced};
use crate::text::label_key;
use crate::{RepoPath, Splice, Text, one_line};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct OpenQuestion {
    pub text: String,
    /// The answer that its author found in the sources.
    pub reading: String,
    pub options: Vec<String>,
}

fn parse(text: &Text) -> Option<Markdown> {
    Markdown::parse(text, Frontmatter::find(text).ok()?.body_start).ok()
}

/// The heading whose letters start with `key`, and the blocks below it.
fn section<'a>(markdown: &'a Markdown, key: &str) -> &'a [Block] {
    let level = |block: &Block| if let Kind::Heading(level) = block.kind { level } else { u8::MAX };
    let is_named = |block: &Block| {
        level(block) < u8::MAX
            && label_key(&block.text).trim_start_matches(char::is_numeric).starts_with(key)
    };
    let Some(start) = markdown.blocks.iter().position(is_named) else { return &[] };
    let rest = &markdown.blocks[start..];
    let end = rest.iter().skip(1).position(|block| level(block) <= level(&rest[0]));
    &rest[..end.map_or(rest.len(), |end| end + 1)]
}

/// Each item under `Open questions`, and each other line there that asks. The items below one are
/// its options, and `Found: …` is its reading.
pub fn open_questions(text: &Text) -> Vec<OpenQuestion> {
    let Some(markdown) = parse(text) else { return Vec::new() };
    let mut questions = Vec::<OpenQuestion>::new();
    let mut is_below_prose = false;
    for block in section(&markdown, "openquestions").iter().skip(1) {
        let mut lines = block.walk().filter(|inner| inner.is_prose()).map(|inner| &inner.text);
        let is_item = block.kind == Kind::Item;
        let asks = block
            .walk()
            .find(|inner| inner.is_prose())
            .is_some_and(|lead| lead.text.contains(['?', '？']) || (is_item && !is_below_prose));
        if asks && let Some(text) = lines.next() {
            questions.push(OpenQuestion { text: text.clone(), ..OpenQuestion::default() });
            is_below_prose = !is_item;
        }
        if let Some(question) = questions.last_mut().filter(|_| asks || is_item) {
            lines.for_each(|line| question.take(line));
        }
    }
    let says_none = |text: &str| {
        let first = text.split_whitespace().next().map(label_key).unwrap_or_default();
        !text.contains('?') && ["", "none", "no", "na", "nothing"].contains(&first.as_str())
    };
    questions.retain(|question| !says_none(&question.text));
    questions
}

impl OpenQuestion {
    fn take(&mut self, line: &str) {
        let (label, rest) = line.split_once(':').unwrap_or_default();
        let rest = rest.trim().to_owned();
        match label_key(label).as_str() {
            "found" | "reading" | "answer" => self.reading = rest,
            "option" | "options" => self.options.extend(Some(rest).filter(|it| !it.is_empty())),
            _ => self.options.push(line.to_owned()),
        }
    }
}

/// Lists under `Assumptions` those of `assumptions` that the document lacks.
pub fn add_assumptions(text: &Text, assumptions: &[String]) -> Option<Splice> {
    let markdown = parse(text)?;
    let blocks = section(&markdown, "assumptions");
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let known: Vec<String> =
        blocks.iter().map(|block| letters(markdown.source(&block.span))).collect();
    let items: String = (assumptions.iter().map(|said| inert(&one_line(said))))
        .filter(|item| !known.contains(&letters(item)))
        .map(|item| format!("\n- {item}"))
        .collect();
    (!items.is_empty()).then(|| match blocks.last() {
        Some(last) if last.kind == Kind::Item => Splice::insert(last.span.end, items),
        Some(last) => Splice::insert(last.span.end, format!("\n{items}")),
        None => {
            Splice::insert(text.as_str().trim_end().len(), format!("\n\n## Assumptions\n{items}"))
        }
    })
}

/// `said` as a list item's content: fenced, if it would be read as a scenario or a placeholder.
fn inert(said: &str) -> String {
    let plain = list_item(said);
    let alone = Spec::parse(&format!("- {plain}\n").into(), &RepoPath::default());
    if alone.scenarios.is_empty() && !said.contains(PLACEHOLDER) {
        return plain;
    }
    fenced(said, "text").replace('\n', "\n  ")
}
