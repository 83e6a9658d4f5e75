//! The titles of tests, in the form in which source and report are compared.

/// `text` on one line, with single spaces and no control characters.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// A string literal's text with its commonest escapes read.
pub(super) fn unescaped(title: &str) -> String {
    let pieces = title.split(r"\\").map(|piece| {
        piece.replace(r"\n", " ").replace(r"\t", " ").replace(r"\`", "`").replace(r"\$", "$")
    });
    one_line(&pieces.collect::<Vec<_>>().join("\\"))
}

/// `title` with `%s` for the placeholders that could as well be text: `$0`, `%$`, `%c` and `%O`.
pub(super) fn with_all_placeholders(title: &str) -> String {
    let title = title.replace("%$", "%s").replace("%c", "%s").replace("%O", "%s");
    let mut pieces = title.split('$');
    let mut whole = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        whole.extend([if rest.len() < piece.len() { "%s" } else { "$" }, rest]);
    }
    whole
}
