//! Converts between inline Markdown and the plain text that a reader sees.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser, Tag};

use crate::text::{as_one_line, one_line, one_line_replacing, split_at_mark};

/// Appends the visible text of `event`. Code keeps its backticks and a link its target, since both
/// affect the meaning. Emphasis is dropped, since formatters change it.
pub(super) fn push_inline(text: &mut String, event: &Event<'_>) {
    match event {
        Event::Text(part) => text.push_str(part),
        Event::Code(code) => text.extend(["`", code, "`"]),
        Event::InlineHtml(html) if !html.starts_with("<!--") => text.push_str(html),
        Event::Start(Tag::Link { link_type, dest_url, .. })
            if !matches!(
                link_type,
                pulldown_cmark::LinkType::Autolink | pulldown_cmark::LinkType::Email
            ) =>
        {
            text.extend(["(", dest_url, ") "]);
        }
        Event::SoftBreak | Event::HardBreak => text.push(' '),
        _ => {}
    }
}

/// The visible text of one line of inline Markdown.
pub(crate) fn inline_text(markdown: &str) -> String {
    without_markup(as_one_line(markdown)).into_owned()
}

/// The visible text of a table cell.
pub(crate) fn cell_text(markdown: &str) -> Cow<'_, str> {
    without_markup(one_line_replacing(markdown, "\\|", "|"))
}

fn without_markup(line: Cow<'_, str>) -> Cow<'_, str> {
    // A `fold` with no early exit is vectorized, which `any` is not.
    if !line.bytes().fold(false, |found, byte| found | SPECIAL.contains(&char::from(byte))) {
        return line;
    }
    // The leading word keeps a `#` or `-` from being read as the start of a block.
    let mut text = String::new();
    Parser::new(&format!("x {line}")).for_each(|event| push_inline(&mut text, &event));
    one_line(text.get(1..).unwrap_or_default()).into()
}

const SPECIAL: [char; 8] = ['\\', '`', '*', '_', '[', ']', '<', '&'];

/// `text` as one line of Markdown that reads back as the same words. Text that needs no
/// escaping, code spans included, is written as it was typed.
pub fn escape(text: &str) -> String {
    let line = one_line(text);
    let parts = split_at_code(&line);
    let outside_code: String = parts.iter().step_by(2).copied().collect();
    let unpaired_backtick = outside_code.contains('`');
    let opens_tag = outside_code.split('<').skip(1).any(|rest| {
        rest.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '!' | '/' | '?'))
    });
    // A lone `*`, `\` or backtick is harmless by itself, but pairs with the text around it.
    let risky =
        opens_tag || unpaired_backtick || outside_code.contains('*') || line.ends_with('\\');
    let marks = github_marks(&outside_code);
    if !risky && marks.is_empty() && inline_text(&line) == line {
        return line;
    }
    let keeping_code: String = (parts.iter().enumerate())
        .map(
            |(index, &part)| {
                if index % 2 == 0 { escape_marks(part, &marks) } else { part.to_owned() }
            },
        )
        .collect();
    if !unpaired_backtick && inline_text(&keeping_code) == line {
        keeping_code
    } else {
        escape_all(&line)
    }
}

/// Splits `line` so that the even parts are text and the odd parts are code spans.
fn split_at_code(line: &str) -> Vec<&str> {
    const LEAD: &str = "x ";
    let mut parts = Vec::new();
    let mut done = 0;
    for (event, span) in Parser::new(&format!("{LEAD}{line}")).into_offset_iter() {
        if let Event::Code(_) = event {
            let start = span.start - LEAD.len();
            let end = span.end - LEAD.len();
            parts.extend([&line[done..start], &line[start..end]]);
            done = end;
        }
    }
    parts.push(&line[done..]);
    parts
}

/// The characters that GitHub would take for markup in `text`, though CommonMark would not.
pub(crate) fn github_marks(text: &str) -> Vec<char> {
    let tildes = text.split(|c| c != '~').filter(|run| !run.is_empty()).count();
    // "$5 or $10" is no formula.
    let mut dollars = text.match_indices('$').skip(1);
    let has_formula =
        text.matches("$$").nth(1).is_some() || dollars.any(|(at, _)| !text[..at].ends_with(' '));
    let is_emoji = |(at, _): (usize, &str)| {
        let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_+-".contains(c);
        let after = text[at + 1..].trim_start_matches(is_name);
        !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == ':')
            && after.starts_with(':')
            && after.len() < text.len() - at - 1
    };
    let marks = [
        ('~', tildes > 1),
        ('$', has_formula),
        (':', text.match_indices(':').any(is_emoji)),
        // A footnote.
        ('[', text.contains("[^")),
        // At the end of a heading, these are dropped.
        ('#', text.ends_with('#') && text.trim_end_matches('#').ends_with(' ')),
    ];
    marks.into_iter().filter_map(|(mark, is_markup)| is_markup.then_some(mark)).collect()
}

fn escape_all(text: &str) -> String {
    escape_marks(text, &github_marks(text))
}

fn escape_marks(text: &str, marks: &[char]) -> String {
    let is_mark = |c: char| SPECIAL.contains(&c) || marks.contains(&c);
    let mut escaped = String::with_capacity(text.len());
    for word in text.split_inclusive(' ') {
        // GitHub would make a link of a URL and show the backslashes in it. One more prevents the
        // link.
        let link = word.find("://").or_else(|| word.find("www.").map(|at| at + "www".len()));
        let link = link.filter(|at| word[*at..].contains(is_mark));
        for (at, c) in word.char_indices() {
            if is_mark(c) || link == Some(at) {
                escaped.push('\\');
            }
            escaped.push(c);
        }
    }
    escaped
}

/// Like [`escape`], for text that begins a paragraph or a list item.
pub fn escape_block(text: &str) -> String {
    escape_block_start(escape(text))
}

/// Like [`escape_block`], but also escapes `|`. Since a code span allows no escapes, backticks are
/// escaped too.
pub(crate) fn escape_block_and_bars(text: &str) -> String {
    escape_block_start(escape_all(&one_line(text)).replace('|', "\\|"))
}

/// Escapes the start of `line` if it would begin a heading, list, quote or other block.
fn escape_block_start(mut line: String) -> String {
    // A line of only underscores would be a horizontal rule.
    if line.bytes().all(|b| matches!(b, b'_' | b' ')) {
        return escape_all(&line);
    }
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let marks: &[char] =
        if digits > 0 { &['.', ')'] } else { &['#', '-', '+', '>', '~', '=', '|', '<', '['] };
    if line[digits..].starts_with(marks) {
        line.insert(digits, '\\');
    }
    line
}

/// Like [`escape`], for a table cell.
pub fn escape_cell(text: &str) -> String {
    escape(text).replace('|', "\\|")
}

/// Restores a path or test name that a formatter has changed, such as `**tests**` to `__tests__`.
pub(crate) fn typed_name(markdown: &str) -> String {
    let mut name = String::new();
    let mut rest = markdown;
    while let Some((before, after)) = split_at_mark(rest, "**") {
        let word =
            after.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        rest = match after[word.len()..].strip_prefix("**").filter(|_| !word.is_empty()) {
            Some(rest) => {
                name.extend([before, "__", word, "__"]);
                rest
            }
            None => {
                name.extend([before, "**"]);
                after
            }
        };
    }
    unescape(&(name + rest))
}

/// Removes the backslashes that formatters put before punctuation, and nothing else. For paths
/// and test names, where `__init__` is not bold.
pub(crate) fn unescape(markdown: &str) -> String {
    if memchr::memchr(b'\\', markdown.as_bytes()).is_none() {
        return markdown.to_owned();
    }
    let mut text = String::with_capacity(markdown.len());
    let mut chars = markdown.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped =
            if c == '\\' { chars.next_if(|next| "\\`*_[]<>&|#~()!".contains(*next)) } else { None };
        text.push(escaped.unwrap_or(c));
    }
    text
}
