//! The titles of tests, in the form in which source and report are compared.

/// `text` on one line, with single spaces and no control characters.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// A string literal's text on one line, with its commonest escapes read.
pub(super) fn unescaped(title: &str) -> String {
    const ESCAPES: [(&str, &str); 5] =
        [(r"\n", " "), (r"\t", " "), ("\\\"", "\""), (r"\'", "'"), (r"\#", "#")];
    let read = |piece: &str| ESCAPES.iter().fold(piece.to_owned(), |it, (a, b)| it.replace(a, b));
    one_line(&Vec::from_iter(title.split(r"\\").map(read)).join("\\"))
}
