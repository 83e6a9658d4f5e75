//! Turns a spec's text into identifiers and comments.

use accord_formats::{CriterionId, Slug, one_line};

/// Leaves room for an indent and a comment mark within the 79 columns that Python's linters allow.
const COMMENT_WIDTH: usize = 72;

/// Comments that test runners and compilers obey, wherever in a line they stand.
const DIRECTIVES: [(&str, &str); 7] = [
    ("@vitest-", "@ vitest-"),
    ("@jest-", "@ jest-"),
    ("@module-tag", "@ module-tag"),
    ("@ts-", "@ ts-"),
    ("sourceMappingURL=", "sourceMappingURL ="),
    // Java reads this escape even in a comment, and PHP ends its code at the other.
    ("\\u", "\\ u"),
    ("?>", "? >"),
];

/// The words of `text` in ASCII, joined by underscores.
pub(super) fn snake(text: &str) -> Option<String> {
    Slug::from_title(text).map(|slug| slug.as_str().replace('-', "_"))
}

/// A name such as `test_ac_001_locks_the_account`.
pub(super) fn test_name(prefix: &str, id: CriterionId, title: &str) -> String {
    let words = snake(title).unwrap_or_else(|| "scenario".into());
    format!("{prefix}ac_{:03}_{words}", id.0)
}

/// `text` as it can stand in a line comment and mean nothing to any tool.
pub(super) fn comment(text: &str) -> String {
    // rustc refuses a comment that changes the direction of text.
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let line = one_line(&text.replace(reorders, ""));
    let line = DIRECTIVES.iter().fold(line, |line, (live, inert)| line.replace(live, inert));
    let mut plain = String::new();
    for (number, piece) in line.split("REVIEW").enumerate() {
        if number > 0 {
            plain += if plain.ends_with(char::is_alphabetic) { "REVIEW" } else { "review" };
        }
        plain += piece;
    }
    plain
}

/// One step, wrapped between words. A table's row stays whole.
pub(super) fn comment_lines(step: &str) -> Vec<String> {
    let text = comment(step);
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        let fits = |line: &String| line.chars().count() + word.chars().count() < COMMENT_WIDTH;
        match lines.last_mut() {
            Some(line) if fits(line) || text.starts_with('|') => line.extend([" ", word]),
            Some(_) => lines.push(format!("  {word}")),
            None => lines.push(word.to_owned()),
        }
    }
    // In C++, a backslash would make the next line a part of the comment.
    lines.iter_mut().filter(|line| line.ends_with('\\')).for_each(|line| line.push_str(" ."));
    lines
}
