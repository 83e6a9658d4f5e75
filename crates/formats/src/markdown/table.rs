//! Splits and writes table rows. The Markdown parser is not used for this, since it silently drops
//! surplus cells.

use crate::Span;

/// One row of a table.
pub(crate) struct Row {
    /// The whole line.
    pub(crate) span: Span,
    /// Each cell, including its padding.
    pub(crate) cells: Vec<Span>,
}

/// Splits the trimmed line `text`, which lies at `span`, at each pipe that is not escaped.
pub(crate) fn split_row(span: Span, text: &str) -> Row {
    let pipes =
        memchr::memchr_iter(b'|', text.as_bytes()).filter(|&at| !text[..at].ends_with('\\'));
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

/// Writes a table with aligned columns. The cells must be escaped already.
pub fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    // Past this, one long cell would push every row off the screen.
    const WIDEST: usize = 72;
    let header: Vec<String> = header.iter().map(|&name| name.to_owned()).collect();
    let width = |column: usize| {
        let cells = rows.iter().chain([&header]).filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or_default().clamp(3, WIDEST)
    };
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let rule: Vec<String> = widths.iter().map(|width| "-".repeat(*width)).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<String> =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |", cells.join(" | "))
    };
    [&header, &rule].into_iter().chain(rows).map(line).collect::<Vec<_>>().join("\n")
}
