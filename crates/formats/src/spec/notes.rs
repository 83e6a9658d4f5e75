//! The open questions and assumptions of a spec. They are not part of what is approved.

use super::Spec;
use super::criteria::list_item;
use crate::markdown::{Block, Kind, Markdown, PLACEHOLDER, fenced};
use crate::text::label_key;
use crate::{RepoPath, Splice, Text, one_line};

/// A question that the spec's author could not settle.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct OpenQuestion {
    /// The question.
    pub text: String,
    /// The answer that the author found in the sources. It may be empty.
    pub reading: String,
    /// The answers to choose from.
    pub options: Vec<String>,
}

/// The heading whose letters start with `key`, and the blocks below it.
fn section<'a>(markdown: &'a Markdown, key: &str) -> &'a [Block] {
    let level = |block: &Block| block.heading_level().unwrap_or(u8::MAX);
    let is_named = |block: &Block| {
        block.is_heading()
            && label_key(&block.text).trim_start_matches(char::is_numeric).starts_with(key)
    };
    let Some(start) = markdown.blocks.iter().position(is_named) else { return &[] };
    let rest = &markdown.blocks[start..];
    let end = rest.iter().skip(1).position(|block| level(block) <= level(&rest[0]));
    &rest[..end.map_or(rest.len(), |end| end + 1)]
}

/// The questions under "Open questions": each list item, and each other line with a question mark.
/// The items below a question are its options, and `Found: …` is its `reading`.
pub fn open_questions(text: &Text) -> Vec<OpenQuestion> {
    let Ok((_, markdown)) = Markdown::with_frontmatter(text) else { return Vec::new() };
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
            lines.for_each(|line| question.add_detail(line));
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
    fn add_detail(&mut self, line: &str) {
        let (label, rest) = line.split_once(':').unwrap_or_default();
        let rest = rest.trim().to_owned();
        match label_key(label).as_str() {
            "found" | "reading" | "answer" => self.reading = rest,
            "option" | "options" => self.options.extend(Some(rest).filter(|it| !it.is_empty())),
            _ => self.options.push(line.to_owned()),
        }
    }
}

/// The edit that adds `assumptions` to the "Assumptions" section. `None` if it has all of them
/// already.
pub fn add_assumptions(text: &Text, assumptions: &[String]) -> Option<Splice> {
    let (_, markdown) = Markdown::with_frontmatter(text).ok()?;
    let blocks = section(&markdown, "assumptions");
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let known: Vec<String> =
        blocks.iter().map(|block| letters(markdown.source(&block.span))).collect();
    let items: String = (assumptions.iter().map(|assumption| harmless_item(&one_line(assumption))))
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

/// `assumption` as a list item's content. It is put in a code fence if it would be read as a
/// scenario or a placeholder.
fn harmless_item(assumption: &str) -> String {
    let plain = list_item(assumption);
    let alone = Spec::parse(&format!("- {plain}\n").into(), &RepoPath::default());
    if alone.scenarios.is_empty() && !assumption.contains(PLACEHOLDER) {
        return plain;
    }
    fenced(assumption, "text").replace('\n', "\n  ")
}
