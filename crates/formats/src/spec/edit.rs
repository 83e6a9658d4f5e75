//! Edits to a spec's rows and frontmatter. Each changes as few bytes as it can.

use super::criteria::{Cell, Table};
use super::{Criterion, CriterionStatus, Evidence, Spec, parse_evidence};
use crate::markdown::{Frontmatter, escape_cell};
use crate::prd::Requirement;
use crate::text::yaml_string;
use crate::{CriterionId, RepoPath, Span, Splice, Text};

/// The edit that sets a row's status. `None` if it has that status already.
pub fn set_status(text: &Text, criterion: &Criterion, status: CriterionStatus) -> Option<Splice> {
    (criterion.status != Some(status))
        .then(|| fill_cell(text, &criterion.status_cell, status.as_str()))
}

/// The edit that replaces a row's evidence. `None` if it cites exactly that already.
pub fn set_evidence(text: &Text, criterion: &Criterion, evidence: &[Evidence]) -> Option<Splice> {
    let items: Vec<String> = evidence.iter().map(Evidence::to_markdown).collect();
    // A `manual:` item may have commas of its own, so a comma cannot end it.
    let has_prose = evidence.iter().any(|item| matches!(item, Evidence::Manual(_)));
    let list = items.join(if has_prose { "<br>" } else { ", " });
    (criterion.evidence != evidence).then(|| fill_cell(text, &criterion.evidence_cell, &list))
}

/// The edit that sets `base_sha`. If it replaces a commit ID, the line keeps its quotes and
/// comment. `None` if the frontmatter is never closed.
pub fn set_base_sha(text: &Text, spec: &Spec, sha: &str) -> Option<Splice> {
    let frontmatter = Frontmatter::find(text).ok()?;
    let is_id = |old: &&str| old.len() >= 7 && old.bytes().all(|byte| byte.is_ascii_hexdigit());
    let old = spec.base_sha.as_deref().filter(is_id);
    let in_place = old.and_then(|old| frontmatter.replace_word("base_sha", old, sha));
    in_place.or_else(|| Some(frontmatter.set("base_sha", &yaml_string(sha))))
}

/// The edit that sets a frontmatter key to `yaml`, which is one line. `None` if the frontmatter is
/// never closed.
pub fn set_field(text: &Text, key: &str, yaml: &str) -> Option<Splice> {
    Some(Frontmatter::find(text).ok()?.set(key, yaml))
}

/// Like [`set_evidence`], for tests that were moved or renamed. The cell keeps its formatting and
/// remarks where possible.
pub fn relink_evidence(
    text: &Text,
    row: &Criterion,
    evidence: &[Evidence],
    folder: &RepoPath,
) -> Option<Splice> {
    let whole = set_evidence(text, row, evidence)?;
    let Cell { span, comments } = &row.evidence_cell;
    let without = |cell: String, comment| cell.replacen(text.slice(comment), "", 1);
    let shown = comments.iter().fold(text.slice(span).to_owned(), without);
    let kept = replace_items(&shown, &row.evidence, evidence, folder);
    Some(kept.map_or(whole, |list| fill_cell(text, &row.evidence_cell, list.trim())))
}

/// Like [`relink_evidence`], for the `label: list` field of a wish at `span`, which cites `old`.
pub fn relink_field(
    text: &Text,
    span: &Span,
    old: &[Evidence],
    new: &[Evidence],
) -> Option<Splice> {
    let (_, value) = text.slice(span).split_once(':').filter(|_| old != new)?;
    let value = value.strip_prefix("** ").unwrap_or(value).trim_start();
    // A splice's `\n` is converted to the document's line ending, so it must not have `\r\n`.
    let list = replace_items(&value.replace("\r\n", "\n"), old, new, &RepoPath::default())
        .unwrap_or_else(|| new.iter().map(Evidence::to_markdown).collect::<Vec<_>>().join(", "));
    Some(Splice::replace(span.end - value.len()..span.end, list))
}

/// `written` with each item of `old` replaced by the matching one of `new`. `None` unless the
/// result reads back as `new`.
fn replace_items(
    written: &str,
    old: &[Evidence],
    new: &[Evidence],
    folder: &RepoPath,
) -> Option<String> {
    let mut list = String::new();
    let mut rest = written;
    for (old, new) in old.iter().zip(new) {
        let (before, after) = rest.split_once(&old.to_string())?;
        list.push_str(&format!("{before}{new}"));
        rest = after;
    }
    list.push_str(rest);
    // Give up on a link, whose target would still be the old one, and on a `|`, which would end the
    // cell.
    (!list.contains("](") && !list.contains('|') && parse_evidence(&list, folder) == new)
        .then_some(list)
}

/// The edit that rewords a row.
pub fn set_requirement(text: &Text, criterion: &Criterion, requirement: &str) -> Splice {
    fill_cell(text, &criterion.requirement_cell, &escape_cell(requirement))
}

/// The edit that adds an open row for each of `requirements`, with the IDs that they get. Those
/// follow `used` and all that the spec has had. `None` if it has no table.
pub fn add_rows(
    text: &Text,
    spec: &Spec,
    requirements: &[String],
    used: CriterionId,
) -> Option<(Vec<CriterionId>, Splice)> {
    let table = spec.table.as_ref()?;
    let last = spec.last_id().max(used).0;
    let ids =
        Vec::from_iter((1..).take(requirements.len()).map(|n| CriterionId(last.saturating_add(n))));
    let row = |(id, requirement): (&CriterionId, &String)| {
        new_row(
            text,
            table,
            *id,
            &Requirement { text: requirement.clone(), ..Requirement::default() },
        )
    };
    let rows: String = ids.iter().zip(requirements).map(row).collect();
    Some((ids, Splice::insert(text.line_span(table.end).end, rows)))
}

/// The text of a new row, starting with a line break. Its cells are as wide as the header's.
pub(super) fn new_row(
    text: &Text,
    table: &Table,
    id: CriterionId,
    from_prd: &Requirement,
) -> String {
    let columns = &table.columns;
    let cell = |(column, heading): (usize, &Span)| {
        let value = match column {
            _ if column == columns.id => id.to_string(),
            _ if column == columns.requirement => escape_cell(&from_prd.text),
            _ if column == columns.status => CriterionStatus::NotImplemented.to_string(),
            _ if Some(column) == columns.notes => escape_cell(&from_prd.origin),
            _ => String::new(),
        };
        let width = text.slice(heading).chars().count().saturating_sub(2);
        format!(" {value:width$} |")
    };
    format!("\n|{}", table.header.iter().enumerate().map(cell).collect::<String>())
}

/// Replaces a cell's visible text, and keeps its comments after that. In an aligned table the cell
/// keeps its width if the value fits.
fn fill_cell(text: &Text, Cell { span: cell, comments }: &Cell, value: &str) -> Splice {
    let comments: String = comments.iter().flat_map(|span| [" ", text.slice(span)]).collect();
    let content = format!("{value}{comments}");
    let old = text.slice(cell);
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
    Splice::replace(cell.clone(), format!("{before}{:width$}{after}", content.trim_start()))
}
