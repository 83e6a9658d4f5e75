//! Ways to normalize a string, so that layout and formatting make no difference to a comparison.

use std::borrow::Cow;

use super::document::BOM;

/// `text` on one line, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    as_one_line(text).into_owned()
}

/// Shows as `⟨U+202E⟩` the characters that would make code or a criterion look other than it is.
pub fn revealed(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && !c.is_ascii_whitespace()) {
            shown += &format!("⟨U+{:04X}⟩", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Like [`one_line`], but does not copy a text that needs no change.
pub(crate) fn as_one_line(text: &str) -> Cow<'_, str> {
    // Every cell and line of every document comes through here, and most need no work.
    let text = text.trim_ascii();
    if is_plain(text.as_bytes()) {
        return text.into();
    }
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut line = String::with_capacity(text.len());
    for word in words.filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line.into()
}

/// Whether `bytes` are printable ASCII, with no two spaces together.
fn is_plain(bytes: &[u8]) -> bool {
    const WIDTH: usize = 16;
    let is_printable = |byte: &u8| (b' '..=b'~').contains(byte);
    let pairs_are_plain = |part: &[u8]| {
        let pairs = part.iter().zip(part.iter().skip(1));
        pairs.fold(true, |all, (a, b)| all & is_printable(a) & ((*a != b' ') | (*b != b' ')))
    };
    // The compiler vectorizes the check of a chunk of fixed length. The last chunk may overlap the
    // one before it.
    let Some(last) = bytes.last_chunk::<{ WIDTH + 1 }>() else {
        return pairs_are_plain(bytes) && bytes.last().is_none_or(is_printable);
    };
    let parts = bytes.array_windows::<{ WIDTH + 1 }>().step_by(WIDTH);
    parts.chain([last]).all(|part| pairs_are_plain(part)) && is_printable(&last[WIDTH])
}

/// Replaces each `old` with `new`, then puts the text on one line.
pub(crate) fn one_line_replacing<'a>(text: &'a str, old: &str, new: &str) -> Cow<'a, str> {
    match replaced(text, old, new) {
        Cow::Borrowed(same) => as_one_line(same),
        Cow::Owned(changed) => one_line(&changed).into(),
    }
}

/// Like `str::replace`, but faster when there is nothing to replace.
pub(crate) fn replaced<'a>(text: &'a str, old: &str, new: &str) -> Cow<'a, str> {
    if split_at_mark(text, old).is_some() { text.replace(old, new).into() } else { text.into() }
}

/// Like `str::split_once`, but faster on short texts, where preparing the search dominates.
pub(crate) fn split_at_mark<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let mut starts = memchr::memchr_iter(mark.bytes().next()?, text.as_bytes());
    starts.find_map(|at| Some((text.get(..at)?, text.get(at..)?.strip_prefix(mark)?)))
}

/// Replaces no-break spaces in the indentation and bullets of each line with ordinary spaces.
/// Pasted text often has them, and Markdown would then see no list.
pub(crate) fn with_plain_margins(text: &str) -> String {
    let line = |line: &str| {
        let is_margin =
            |c: char| c.is_whitespace() || c.is_ascii_digit() || "#-*+.)>[]".contains(c);
        let (margin, rest) = line.split_at(line.len() - line.trim_start_matches(is_margin).len());
        format!("{}{rest}\n", margin.replace('\u{a0}', " "))
    };
    text.lines().map(line).collect()
}

/// `text` cut to `limit` characters, with an ellipsis where it was cut.
pub fn shortened(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// The number with its noun: `1 wish`, `2 wishes`.
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// The letters and digits of a label in lower case, so that `**Wish ID:**` equals `wish_id`.
pub(crate) fn label_key(label: &str) -> String {
    label.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The characters of `text`, without those that a Markdown formatter may add, drop or swap.
pub fn unformatted(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().filter(|&c| !c.is_whitespace() && c != BOM && !"*_-+|:`~\\\"'#".contains(c))
}

/// A sentence in a form for comparing: in lower case, on one line, and without backticks, bold
/// marks or a final full stop.
pub fn wording(text: &str) -> String {
    let plain = replaced(&replaced(text, "**", ""), "`", "").to_lowercase();
    one_line(&plain).trim_end_matches(['.', '。']).to_owned()
}

/// `value` without the blanks around it. `None` if nothing else is left.
pub(crate) fn non_blank(value: Option<String>) -> Option<String> {
    value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flaw_is_seen_at_any_place_in_a_line_of_any_length() {
        for length in 0..70 {
            assert!(is_plain("x".repeat(length).as_bytes()));
            for (at, flaw) in (0..=length).flat_map(|at| ["  ", "\t", "é"].map(|flaw| (at, flaw)))
            {
                let line = "x".repeat(at) + flaw + &"x".repeat(length - at);
                assert!(!is_plain(line.as_bytes()), "{line:?}");
            }
        }
    }
}
