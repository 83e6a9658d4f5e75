//! The wiki page that collects candidates for the project's standards.

use accord_formats::markdown::{escape, escape_block};
use accord_formats::{Splice, Text, one_line};
use accord_gate::{Code, Finding, ReviewItemStatus, read_text};

use crate::workspace::editor::Editor;
use crate::{Error, Result};

const HEADING: &str = "# Rules from reviews\n\nCandidates for the project's standards.\n";

/// Adds each item that the page does not name yet.
pub(super) fn append(editor: &Editor, items: &[&ReviewItemStatus]) -> Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    let path = &editor.settings.review.rules;
    let page = read_text(&editor.disk, path)?.transpose().map_err(|fault| {
        let code = Code::UnreadableDocument;
        let cause = Finding::from_problem(path, &fault.readable, &fault.problem, code);
        let message = format!("{path} cannot be read; nothing was changed");
        Error::refused(message, "fix it, then try again").with_findings(vec![cause])
    })?;
    let page = page.unwrap_or_else(|| Text::from(HEADING.to_owned()));
    let old = page.as_str();
    let entry = |item: &&ReviewItemStatus| {
        let text = escape_block(&one_line(&item.text));
        let file = one_line(item.path.as_str());
        format!("- {text} ({}, {})\n", escape(&file), item.id)
    };
    let entries: String =
        items.iter().filter(|item| !old.contains(item.id.as_str())).map(entry).collect();
    if entries.is_empty() {
        return Ok(());
    }
    let line_end = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
    let last = old.lines().next_back().unwrap_or_default();
    let gap = if last.trim().is_empty() || last.starts_with("- ") { "" } else { "\n" };
    let addition = Splice::insert(old.len(), format!("{line_end}{gap}{entries}"));
    editor.write(path, page.spliced(vec![addition]).as_str())
}
