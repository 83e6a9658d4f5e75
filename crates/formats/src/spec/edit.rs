//! Edits to one row of a spec.

use super::{Criterion, CriterionStatus, Evidence};
use crate::{Span, Splice, Text};

pub fn set_status(text: &Text, criterion: &Criterion, status: CriterionStatus) -> Option<Splice> {
    (criterion.status != Some(status))
        .then(|| fill(text, &criterion.status_cell, &criterion.status_span, status.as_str()))
}

pub fn set_evidence(text: &Text, criterion: &Criterion, evidence: &[Evidence]) -> Option<Splice> {
    let items: Vec<String> = evidence.iter().map(Evidence::to_markdown).collect();
    // What a person saw runs on over commas, so it needs a firmer end.
    let has_prose = evidence.iter().any(|item| matches!(item, Evidence::Manual(_)));
    let list = items.join(if has_prose { "<br>" } else { ", " });
    (criterion.evidence != evidence)
        .then(|| fill(text, &criterion.evidence_cell, &criterion.evidence_span, &list))
}

/// Replaces a cell's content. In an aligned table the cell keeps its width where the value fits.
fn fill(text: &Text, cell: &Span, content: &Span, value: &str) -> Splice {
    let old = text.slice(cell);
    if let Some(comment) = old.find("<!--") {
        let span = if content == cell {
            cell.start + comment..cell.start + comment
        } else {
            content.clone()
        };
        return Splice::replace(span, value);
    }
    let line = text.slice(&text.line_span(cell.start));
    let width = if line.contains("  |") { old.chars().count().saturating_sub(2) } else { 0 };
    // A row with no outer pipes would lose an empty first or last cell, or be read as code.
    let before = if text.as_str()[..cell.start].ends_with('|') {
        " "
    } else if value.is_empty() {
        "| "
    } else {
        ""
    };
    let after = if text.as_str()[cell.end..].starts_with('|') {
        " "
    } else if value.is_empty() {
        " |"
    } else {
        ""
    };
    Splice::replace(cell.clone(), format!("{before}{value:width$}{after}"))
}
