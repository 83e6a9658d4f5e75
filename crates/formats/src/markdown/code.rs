//! Code spans and code fences, whose content Markdown leaves as it is.

/// One line of `text` as a code span, with enough backticks that nothing in it ends the span.
pub(crate) fn code_span(text: &str) -> String {
    let longest_run = longest_backtick_run(text);
    let ticks = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// The content of `text`, if all of it is one code span.
pub(crate) fn code_span_content(text: &str) -> Option<&str> {
    let inner = text.trim_start_matches('`');
    let ticks = &text[..text.len() - inner.len()];
    inner.strip_suffix(ticks).filter(|_| !ticks.is_empty()).map(str::trim)
}

/// `text` without its code spans.
pub(crate) fn without_code_spans(text: &str) -> String {
    text.split('`').step_by(2).collect()
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

/// `text` unchanged in a code fence, with enough backticks that nothing in it closes the fence.
pub fn fenced(text: &str, language: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}
