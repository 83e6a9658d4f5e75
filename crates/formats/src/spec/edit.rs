//! Edits to one row of a spec, or to its base.

use super::contract::Table;
use super::{Criterion, CriterionStatus, Evidence, Spec};
use crate::frontmatter::{Frontmatter, yaml_string};
use crate::markdown::escape_cell;
use crate::prd::Asked;
use crate::{CriterionId, Span, Splice, Text};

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

/// Where it replaces a commit's ID, quotes and a comment on the line stay.
pub fn set_base_sha(text: &Text, spec: &Spec, sha: &str) -> Option<Splice> {
    let frontmatter = Frontmatter::find(text).ok()?;
    let is_id = |old: &&str| old.len() >= 7 && old.bytes().all(|byte| byte.is_ascii_hexdigit());
    let old = spec.base_sha.as_deref().filter(is_id);
    let in_place = old.and_then(|old| frontmatter.replace_word("base_sha", old, sha));
    in_place.or_else(|| Some(frontmatter.set("base_sha", &yaml_string(sha))))
}

pub(super) fn set_requirement(text: &Text, criterion: &Criterion, requirement: &str) -> Splice {
    let cell = &criterion.requirement_cell;
    let words =
        text.slice(cell).find("<!--").map_or(cell.clone(), |at| cell.start..cell.start + at);
    fill(text, &words, &words, &escape_cell(requirement))
}

/// A line break, and a row that is as wide as the table's header.
pub(super) fn new_row(text: &Text, table: &Table, id: CriterionId, asked: &Asked) -> String {
    let columns = &table.columns;
    let cell = |(column, heading): (usize, &Span)| {
        let value = match column {
            _ if column == columns.id => id.to_string(),
            _ if column == columns.requirement => escape_cell(&asked.text),
            _ if column == columns.status => CriterionStatus::NotImplemented.to_string(),
            _ if Some(column) == columns.notes => escape_cell(&asked.origin),
            _ => String::new(),
        };
        let width = text.slice(heading).chars().count().saturating_sub(2);
        format!(" {value:width$} |")
    };
    format!("\n|{}", table.header.iter().enumerate().map(cell).collect::<String>())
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
