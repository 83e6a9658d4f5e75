//! The pieces that terminal text is made of: labelled lines and tables.

use std::fmt::Display;

pub(crate) use accord_formats::count;
use owo_colors::OwoColorize;

use super::escape::{sanitize, sanitize_line};

/// The `help:` line under a warning, without a newline.
pub(crate) fn help_line(text: &str) -> String {
    format!("{}: {}", "help".cyan().bold(), sanitize(text))
}

/// A line in cargo's style: a green verb in the margin, then what it was done to.
pub(crate) fn status_line(verb: &str, what: impl ToString) -> String {
    labelled_line(verb.green().bold(), what)
}

/// Like [`status_line`], with the verb in yellow.
pub(crate) fn warning_line(verb: &str, what: impl ToString) -> String {
    labelled_line(verb.yellow().bold(), what)
}

/// Like [`status_line`], with the verb in red.
pub(crate) fn failure_line(verb: &str, what: impl ToString) -> String {
    labelled_line(verb.red().bold(), what)
}

/// A line that says what to do next.
pub(crate) fn next_step(step: impl ToString) -> String {
    labelled_line("Next".cyan().bold(), step)
}

fn labelled_line(label: impl Display, text: impl ToString) -> String {
    // A command of several lines would mean something else on one.
    let lines = Vec::from_iter(text.to_string().trim_end().lines().map(sanitize));
    format!("{label:>9} {}\n", lines.join("\n          "))
}

/// A heading and its items, or nothing if there are none.
pub(super) fn section(title: &str, items: &[String]) -> String {
    let lines: String = items.iter().map(|item| format!("  {}\n", sanitize_line(item))).collect();
    if lines.is_empty() { lines } else { format!("{}\n{lines}\n", sanitize(title).bold()) }
}

pub(crate) fn first_sentence(text: &str) -> &str {
    text.split_inclusive(". ").next().unwrap_or_default().trim_end()
}

/// Lines up rows by padding each column to its widest cell. Cells may be coloured.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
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

/// Breaks `text` into lines of at most 80 columns.
pub(crate) fn wrap(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < 80) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
