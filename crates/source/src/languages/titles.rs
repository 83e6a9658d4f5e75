//! The titles of tests, in the form in which source and report are compared.

use std::ops::Range;

/// `text` on one line, with single spaces and no control characters.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// A string literal's text on one line, with the escapes read that C++ and Ruby share.
pub(super) fn unescaped(title: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = title;
    while let Some((before, escape)) = rest.split_once('\\') {
        let (meant, length) = escaped(escape).unwrap_or_default();
        bytes.extend(before.bytes().chain(meant));
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    one_line(&String::from_utf8_lossy(&bytes))
}

/// What the start of `text` means after a backslash, and how many bytes of it do.
fn escaped(text: &str) -> Option<(Vec<u8>, usize)> {
    let number = |digits, radix| u32::from_str_radix(text.get::<Range<usize>>(digits)?, radix).ok();
    let first = text.chars().next()?;
    let coded = match first {
        'u' => number(1..5, 16).and_then(char::from_u32).map(|it| (it.to_string().into(), 5)),
        'x' => number(1..3, 16).map(|byte| (vec![byte as u8], 3)),
        '0'..='3' => number(0..3, 8).map(|byte| (vec![byte as u8], 3)),
        'n' | 'r' | 't' => Some((vec![b' '], 1)),
        _ => None,
    };
    coded.or(Some((first.to_string().into(), first.len_utf8())))
}
