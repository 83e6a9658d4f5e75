//! Table rows, split from their source: the Markdown parser drops surplus cells without a word.

use crate::Span;

pub(crate) struct Row {
    pub(crate) span: Span,
    /// Each cell with the blanks around its content.
    pub(crate) cells: Vec<Span>,
}

/// Splits the trimmed line `text`, which lies at `span`, at each pipe that is not escaped.
pub(crate) fn split_row(span: Span, text: &str) -> Row {
    let pipes = text.match_indices('|').map(|(at, _)| at).filter(|&at| !text[..at].ends_with('\\'));
    let mut cells = Vec::new();
    let mut start = 0;
    for at in pipes {
        if at > 0 {
            cells.push(span.start + start..span.start + at);
        }
        start = at + 1;
    }
    if start < text.len() {
        cells.push(span.start + start..span.end);
    }
    Row { span, cells }
}
