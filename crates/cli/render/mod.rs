//! Results as text for a terminal.

pub(crate) mod approval;
pub(crate) mod ci;
mod finding;
mod questions;
mod report;
pub(crate) mod run;
pub(crate) mod status;
pub(crate) mod waiting;

pub(crate) use finding::{error, findings};
use owo_colors::OwoColorize;
pub(crate) use report::{Json, summary, verdict};

/// Text from a document or a user, with nothing in it that could drive a terminal.
pub(crate) fn safe(text: impl ToString) -> String {
    text.to_string()
        .chars()
        .map(|c| if is_unsafe(c) { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

/// JSON that reads the same, with escapes for what JSON allows and a terminal obeys.
pub(crate) fn safe_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_unsafe(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub(crate) fn help(text: &str) -> String {
    format!("{}: {}", "help".cyan().bold(), safe(text))
}

/// A line in cargo's manner: a green verb in the margin, then what it was done to.
pub(crate) fn done(verb: &str, what: impl ToString) -> String {
    format!("{:>9} {}\n", verb.green().bold(), safe(what))
}

pub(crate) fn next(step: impl ToString) -> String {
    format!("{:>9} {}\n", "Next".cyan().bold(), safe(step))
}

pub(crate) fn first_sentence(text: &str) -> &str {
    text.split_inclusive(". ").next().unwrap_or_default().trim_end()
}

/// `1 wish`, `2 wishes`
pub(crate) fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// Rows with each column padded to its widest cell. Cells may be coloured.
pub(crate) fn columns(rows: &[Vec<String>]) -> String {
    let width = |cell: &String| {
        anstream::adapter::strip_str(cell).map(|part| part.chars().count()).sum::<usize>()
    };
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        widths.iter_mut().zip(row).for_each(|(widest, cell)| *widest = width(cell).max(*widest));
    }
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, widest)| format!("  {cell}{}", " ".repeat(widest - width(cell))));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// `text` broken into lines of at most 80 columns.
pub(crate) fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < 80) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
