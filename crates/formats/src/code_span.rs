//! Text between backticks, which Markdown leaves as it is.

/// `text`, which is one line, in more backticks than any run within it.
pub(crate) fn around(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let ticks = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// What is between the backticks that `text` opens and ends with.
pub(crate) fn within(text: &str) -> Option<&str> {
    let inner = text.trim_start_matches('`');
    let ticks = &text[..text.len() - inner.len()];
    inner.strip_suffix(ticks).filter(|_| !ticks.is_empty()).map(str::trim)
}
