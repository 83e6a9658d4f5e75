//! Adds lines to the end of a user's file and removes them again, keeping its line ends.

use std::ops::Range;

/// `lines` with the line ends of `text`.
pub(crate) fn ended_like(text: &str, lines: &str) -> String {
    if text.contains("\r\n") {
        lines.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        lines.into()
    }
}

/// `text`, a blank line, and `lines`.
pub(crate) fn appended(text: &str, lines: &str) -> String {
    let gap = match text.chars().next_back() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    };
    text.to_owned() + &ended_like(text, &format!("{gap}{lines}"))
}

/// `text` without the byte range `lines` and the blank line before it.
pub(crate) fn without(text: &str, lines: Range<usize>) -> String {
    let before = &text[..lines.start];
    let closer = before.strip_suffix("\r\n").or(before.strip_suffix('\n'));
    closer.filter(|closer| closer.ends_with('\n')).unwrap_or(before).to_owned() + &text[lines.end..]
}
