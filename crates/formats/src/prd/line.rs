//! One line of a PRD as plain text, with its checkbox, ID and label recognized.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::text::one_line;

/// The text of a paragraph, heading, list item or table cell.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    /// Words and code spans, without a checkbox or the plan's own ID.
    pub(super) text: String,
    /// The same content split by kind, for finding paths in it.
    pub(super) pieces: Vec<Piece>,
    /// The number of a leading `AC-n`.
    pub(super) id: Option<String>,
    pub(super) has_checkbox: bool,
    /// Whether it starts with `~~struck-through~~` text.
    pub(super) is_struck: bool,
    /// Whether all of it is bold.
    pub(super) is_bold: bool,
}

/// A run of words, a code span, or the target of a link.
#[derive(Clone, Debug)]
pub(super) enum Piece {
    Words(String),
    Code(String),
    Target(String),
}

pub(super) const COLONS: [char; 2] = [':', '：'];

impl Line {
    pub(super) fn read(source: &str) -> Self {
        let source = one_line(source);
        let boxed = ["[ ]", "[x]", "[X]", "[-]", "[~]"].iter().find_map(|tick| {
            source.strip_prefix(tick).filter(|rest| rest.is_empty() || rest.starts_with(' '))
        });
        let source = boxed.unwrap_or(&source).trim_start();
        let bold =
            |mark| source.strip_prefix(mark)?.strip_suffix(mark).filter(|s| !s.contains(mark));
        let mut line = Self {
            has_checkbox: boxed.is_some(),
            is_struck: source.strip_prefix("~~").is_some_and(|rest| rest.contains("~~")),
            is_bold: bold("**").or(bold("__")).is_some(),
            ..Self::default()
        };
        line.read_inline(source);
        // Skip the `x` that `read_inline` puts in front, so that the line is not read as a block.
        let text = one_line(line.text.get(1..).unwrap_or_default());
        let text = text.trim_start_matches(['✅', '☑', '✔', '✓', '☐', '⬜', '\u{fe0f}', ' ']);
        let (id, text) = split_id(text).map_or((None, text), |(id, rest)| (Some(id), rest));
        Self { id, text: text.to_owned(), ..line }
    }

    fn read_inline(&mut self, source: &str) {
        // Next to Chinese punctuation Markdown does not read `**` as bold, although the author
        // meant it so.
        let has_stray_bold = !source.is_ascii() && source.contains("**");
        let mut in_link = false;
        for event in Parser::new(&format!("x {source}")) {
            match event {
                Event::Start(Tag::Link { dest_url, .. }) => {
                    self.pieces.push(Piece::Target(dest_url.to_string()));
                    in_link = true;
                }
                Event::End(TagEnd::Link) => in_link = false,
                Event::Code(code) => self.push_code(&code, in_link),
                Event::InlineHtml(html) if html.starts_with("<br") => {
                    self.push_words("; ", in_link)
                }
                Event::Text(words) if has_stray_bold && &*words == "*" => {}
                Event::Text(words) if has_stray_bold => {
                    self.push_words(&words.replace("**", ""), in_link);
                }
                Event::Text(words) | Event::InlineHtml(words) => self.push_words(&words, in_link),
                _ => {}
            }
        }
        if let Some(Piece::Words(first)) = self.pieces.first_mut() {
            *first = first.get(1..).unwrap_or_default().to_owned();
        }
    }

    fn push_words(&mut self, words: &str, in_link: bool) {
        self.text.push_str(words);
        match self.pieces.last_mut() {
            _ if in_link => {}
            Some(Piece::Words(last)) => last.push_str(words),
            _ => self.pieces.push(Piece::Words(words.to_owned())),
        }
    }

    /// Adds a code span. Cursor's editor moves bold marks and whole links inside the backticks,
    /// which is undone here.
    fn push_code(&mut self, code: &str, in_link: bool) {
        let bold = code.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
        let code =
            bold.filter(|inner| !inner.is_empty() && !inner.starts_with('/')).unwrap_or(code);
        let link = code.strip_prefix('[').and_then(|rest| rest.strip_suffix(')')?.split_once("]("));
        self.text.extend(["`", link.map_or(code, |(words, _)| words), "`"]);
        match link {
            _ if in_link => {}
            Some((_, target)) => self.pieces.push(Piece::Target(target.to_owned())),
            None => self.pieces.push(Piece::Code(code.to_owned())),
        }
    }

    /// Splits `Label: rest`. A bold line is a label with no rest.
    pub(super) fn label(&self) -> Option<(&str, &str)> {
        let split = self.text.split_once(COLONS).or(self.is_bold.then_some((&self.text, "")));
        let is_label =
            |label: &str| label.len() <= 100 && label.matches('`').count().is_multiple_of(2);
        split.filter(|(label, _)| is_label(label)).map(|(label, rest)| (label.trim(), rest.trim()))
    }

    /// Whether it introduces what follows: it is bold, or ends in a colon.
    pub(super) fn leads_in(&self) -> bool {
        self.is_bold || self.text.ends_with(COLONS)
    }
}

/// `AC-2.1: text` as `2.1` and `text`.
pub(super) fn split_id(text: &str) -> Option<(String, &str)> {
    split_number(text, "ac")
}

/// What follows `FR-1` or `NFR-1`.
pub(super) fn after_requirement_id(text: &str) -> Option<&str> {
    split_number(text, "fr").or_else(|| split_number(text, "nfr")).map(|(_, rest)| rest)
}

fn split_number<'a>(text: &'a str, prefix: &str) -> Option<(String, &'a str)> {
    let text = text.strip_prefix(['[', '(']).unwrap_or(text);
    let (letters, rest) = text.split_at_checked(prefix.len())?;
    let rest = rest.strip_prefix(['-', '_', ' ']).unwrap_or(rest);
    if !letters.eq_ignore_ascii_case(prefix) || !rest.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ".-".contains(c));
    let number = rest[..rest.len() - after.len()].trim_end_matches(['.', '-']);
    // A bracket between the ID and its colon is part of the label: `AC-1 (FR-2): text`.
    let aside =
        after.trim_start().strip_prefix(['(', '（']).and_then(|s| s.split_once([')', '）']));
    let after = aside.map(|(_, rest)| rest).filter(|s| s.starts_with(COLONS)).unwrap_or(after);
    let after = after.trim_start_matches([':', '：', ')', ']', ' ', '—', '–']);
    Some((number.trim_start_matches('0').to_owned(), after.strip_prefix("- ").unwrap_or(after)))
}

/// Splits `text` at each of `separators` that is outside brackets and code.
pub(super) fn split_outside<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut depth = 0_usize;
    let mut in_code = false;
    let parts = text.split(|c: char| {
        match c {
            '`' => in_code = !in_code,
            '(' | '（' | '[' | '{' | '「' | '«' if !in_code => depth += 1,
            ')' | '）' | ']' | '}' | '」' | '»' if !in_code => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !in_code && separators.contains(&c)
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

pub(super) fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// About how many words `text` has, in any script.
pub(super) fn word_count(text: &str) -> usize {
    text.split(' ').count() + text.chars().filter(|&c| is_ideograph(c)).count() / 2
}
