//! Splits a list of evidence into its items.

use accord_source::Language;

use super::{Evidence, split_link, without_marks};
use crate::RepoPath;
use crate::markdown::unescape;
use crate::text::one_line_replacing;

/// The items of a line, each with the separator before it.
type Items<'a> = Vec<(char, &'a str)>;

/// Reads the list in a table cell or a wish's field. Links are relative to `folder`.
pub fn parse_evidence(cell: &str, folder: &RepoPath) -> Vec<Evidence> {
    parse(cell, folder, split_list)
}

impl Evidence {
    /// Reads a list from the command line. A test's title may have commas here without being in
    /// backticks, which a shell would interpret.
    pub fn parse_argument(value: &str, folder: &RepoPath) -> Vec<Self> {
        parse(value, folder, split_between_titles)
    }
}

fn parse(cell: &str, folder: &RepoPath, split: fn(&str) -> Items<'_>) -> Vec<Evidence> {
    let cell = one_line_replacing(cell, "\\|", "|");
    let mut list = Vec::new();
    for line in split_lines(&cell) {
        let mut in_prose = false;
        for (separator, item) in split(line) {
            let item = item.trim().trim_start_matches("- ").trim_start_matches("• ");
            let evidence = match split_link(item) {
                Some((text, target, "")) => Evidence::from_link(text, target, folder),
                _ => Evidence::classify(&without_marks(without_remark(item))),
            };
            // A `manual:` item is prose, and may have commas of its own.
            let continues = matches!(evidence, Evidence::Name(_))
                || (separator == ',' && item.contains(' ') && !item.contains(':'));
            match list.last_mut() {
                Some(Evidence::Manual(seen)) if in_prose && continues && !item.is_empty() => {
                    seen.push_str(&format!("{separator} {}", unescape(item)));
                }
                _ if is_blank(item) => {}
                _ => {
                    in_prose = matches!(evidence, Evidence::Manual(_)) && !item.starts_with('`');
                    list.push(evidence);
                }
            }
        }
    }
    list
}

/// Removes the remark from `` `reference` (remark) ``. Without backticks, only a file or a test
/// function can have a remark, since a test's title may itself end in brackets.
fn without_remark(item: &str) -> &str {
    if !item.ends_with(')') {
        return item;
    }
    let mut opens = outside_code(item).filter(|&(at, c)| c == '(' && item[..at].ends_with(' '));
    let Some((at, _)) = opens.next() else { return item };
    let reference = item[..at].trim_end();
    let is_whole = match Evidence::classify(&without_marks(reference)) {
        Evidence::Manual(_) => false,
        _ if reference.starts_with('`') && reference.ends_with('`') => true,
        Evidence::File(_) => !reference.contains(' '),
        Evidence::Test { path, name } => {
            Language::of(&path).is_some_and(|language| !(language.is_title)(&name))
                && !name.contains(['/', '['])
        }
        _ => false,
    };
    if is_whole { reference } else { item }
}

fn is_blank(item: &str) -> bool {
    !item.chars().any(char::is_alphanumeric)
        || ["n/a", "none", "tbd", "todo"].iter().any(|word| item.eq_ignore_ascii_case(word))
}

/// The characters of `text` that no code span holds, with their offsets.
fn outside_code(text: &str) -> impl Iterator<Item = (usize, char)> + '_ {
    let mut chars = text.char_indices().peekable();
    let mut open_ticks = 0;
    std::iter::from_fn(move || {
        loop {
            let (at, c) = chars.next()?;
            if c == '`' && (open_ticks > 0 || !text[..at].ends_with('\\')) {
                let run =
                    1 + std::iter::from_fn(|| chars.next_if(|(_, next)| *next == '`')).count();
                open_ticks = match open_ticks {
                    0 => run,
                    open if open == run => 0,
                    open => open,
                };
            } else if open_ticks == 0 {
                return Some((at, c));
            }
        }
    })
}

/// Splits at each `<br>` outside backticks.
fn split_lines(cell: &str) -> Vec<&str> {
    if !cell.contains('<') {
        return vec![cell];
    }
    let mut lines = Vec::new();
    let mut start = 0;
    for (at, _) in outside_code(cell).filter(|(_, c)| *c == '<') {
        let is_here =
            |tag: &&str| cell.get(at..at + tag.len()).is_some_and(|s| s.eq_ignore_ascii_case(tag));
        if let Some(tag) = ["<br>", "<br/>", "<br />"].into_iter().find(is_here) {
            lines.push(&cell[start..at]);
            start = at + tag.len();
        }
    }
    lines.push(&cell[start..]);
    lines
}

/// Splits at commas and semicolons outside backticks, quotes and brackets.
fn split_list(line: &str) -> Items<'_> {
    if memchr::memchr2(b',', b';', line.as_bytes()).is_none() {
        return vec![(',', line)];
    }
    let mut items = Vec::new();
    let mut start = 0;
    let mut separator = ',';
    let mut depth = 0usize;
    let mut quoted = false;
    for (at, c) in outside_code(line) {
        match c {
            '"' => quoted = !quoted,
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            ',' | ';' if depth == 0 && !quoted => {
                items.push((separator, &line[start..at]));
                start = at + 1;
                separator = c;
            }
            _ => {}
        }
    }
    items.push((separator, &line[start..]));
    items
}

/// Like [`split_list`], but does not split within a test's title.
fn split_between_titles(line: &str) -> Items<'_> {
    let mut items = Items::new();
    let mut start = 0;
    let mut at = 0;
    for (separator, piece) in split_list(line) {
        match items.last_mut() {
            Some((_, item)) if continues_title(item.trim(), piece.trim()) => {
                *item = &line[start..at + piece.len()];
            }
            _ => {
                items.push((separator, piece));
                start = at;
            }
        }
        at += piece.len() + separator.len_utf8();
    }
    items
}

/// Whether `item` ends in a test's title (not a function's name) and `next` is more words of it.
fn continues_title(item: &str, next: &str) -> bool {
    let is_marked = |text: &str| text.starts_with('`') || split_link(text).is_some();
    let is_name = |text: &str| {
        !text.contains(' ')
            && (text.contains('_') || text.contains("::") || text.starts_with("Test"))
    };
    let is_title = match Evidence::classify(item) {
        Evidence::Test { .. } if item.contains("::\"") => false,
        Evidence::Test { path, name } => {
            Language::of(&path).is_none_or(|language| (language.is_title)(&name))
        }
        Evidence::Case(_) => true,
        Evidence::Name(_) => !is_name(item) && (item.contains(' ') || next.contains(' ')),
        _ => false,
    };
    let is_words = match Evidence::classify(&without_marks(without_remark(next))) {
        Evidence::Name(name) => !name.is_empty() && !is_name(&name),
        Evidence::File(path) => path.as_str().contains(' ') || !next.contains(char::is_alphabetic),
        _ => false,
    };
    is_title && is_words && !is_marked(item) && !is_marked(next)
}
