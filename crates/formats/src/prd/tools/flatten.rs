//! Flattens Markdown blocks into one line of text, as a criterion needs.

use crate::markdown::{Block, Kind, Markdown};

/// The text of a block and everything below it on one line, without checkboxes.
pub(super) fn line_of(markdown: &Markdown, block: &Block) -> String {
    let mut line = String::new();
    for part in block.walk() {
        match part.kind {
            Kind::Paragraph => append(&mut line, without_checkbox(&part.text)),
            Kind::Fence { .. } | Kind::IndentedCode => {
                append(&mut line, &inline_code(markdown, part))
            }
            Kind::Table => append(&mut line, "(the table in the PRD)"),
            _ => {}
        }
    }
    line
}

/// A code block as a code span. A long one is only referred to, to keep the sentence readable.
fn inline_code(markdown: &Markdown, block: &Block) -> String {
    let lines = markdown.lines(&block.span).map(|(_, line)| line);
    let lines: Vec<&str> =
        lines.filter(|line| !line.starts_with("```") && !line.starts_with("~~~")).collect();
    let inline_code = crate::one_line(&lines.join(" "));
    match inline_code.len() {
        0 => inline_code,
        1..=160 if !inline_code.contains('`') => format!("`{inline_code}`"),
        _ => "(the code block in the PRD)".to_owned(),
    }
}

/// Appends `part` to `line`, with a semicolon unless the line ends in punctuation.
pub(super) fn append(line: &mut String, part: &str) {
    if part.is_empty() {
        return;
    }
    if !line.is_empty() {
        line.push_str(if line.ends_with([':', '.', ';', ',', '。', '：']) { " " } else { "; " });
    }
    line.push_str(part);
}

/// `text` without a leading `[ ]` or `[x]`.
pub(in crate::prd) fn without_checkbox(text: &str) -> &str {
    let rest =
        ["[ ] ", "[x] ", "[X] ", "[-] ", "[~] "].iter().find_map(|mark| text.strip_prefix(mark));
    rest.unwrap_or(text)
}
