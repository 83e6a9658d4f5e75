//! The markers and items that are still open.

use std::collections::BTreeSet;

use accord_formats::review::{Class, ClassifiedBy, ItemId};
use accord_formats::shortened;

use super::markers::{Remarks, added_markers, removed_markers};
use crate::documents::{ReadError, read_markers};
use crate::findings::{Code, Finding, Place, Severity};
use crate::input::{Change, GateInput};
use crate::records::{ReviewItemStatus, Trust, recorded_items};

/// The open items that the change adds, or all of them if everything is judged.
/// `findings` gets each record that cannot be read.
pub(super) fn open_items(
    input: &GateInput<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Vec<ReviewItemStatus>, ReadError> {
    let mut ids = Vec::new();
    match input.scoped_change() {
        Some(change) => {
            for id in change.paths.iter().filter_map(ItemId::of_file) {
                ids.extend((!change.base.has(&id.file())?).then_some(id));
            }
        }
        None => ids = recorded_items(input.head)?,
    }
    let mut open = Vec::new();
    for id in ids {
        match ReviewItemStatus::read(
            input.head,
            &|path, decision| input.is_trusted(path, decision),
            &id,
        )? {
            Some(Ok(mut item)) => {
                findings.append(&mut item.unreadable_records);
                open.extend(item.is_open().then_some(item));
            }
            Some(Err(unreadable)) => findings.push(unreadable),
            None => {}
        }
    }
    open.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(open)
}

/// Refuses each added marker that asks for action. Returns the IDs of those.
pub(super) fn judge_markers(
    input: &GateInput<'_>,
    findings: &mut Vec<Finding>,
) -> Result<BTreeSet<ItemId>, ReadError> {
    let mut refused = BTreeSet::new();
    let trust: Trust<'_> = &|path, decision| input.is_trusted(path, decision);
    for (path, marker) in added_markers(input, findings)? {
        let was_removed = |id: &ItemId| {
            input.change.map_or(Ok(false), |change| {
                ReviewItemStatus::is_resolved_and_removed(change.base, trust, id, &marker)
            })
        };
        let item = ReviewItemStatus::for_marker(input.head, trust, &path, &marker, &was_removed)?;
        if item.is_harmless() {
            continue;
        }
        let (what, help) = if item.resolved {
            ("the code still has the resolved marker", "remove it: `accord review strip`".into())
        } else {
            ("the change adds the review marker", next_step(&item))
        };
        findings.push(item_finding(Code::ReviewMarker, what, &item, help));
        refused.insert(item.id);
    }
    Ok(refused)
}

/// Refuses each of `items`. One that only records a marker of the base gives a warning.
pub(super) fn judge_open_items(
    input: &GateInput<'_>,
    items: &[&ReviewItemStatus],
    findings: &mut Vec<Finding>,
) -> Result<(), ReadError> {
    let change = input.scoped_change().filter(|_| !items.is_empty());
    let mut moved = change.map(|change| removed_markers(input, change)).transpose()?;
    for item in items {
        let is_inherited = match change.zip(moved.as_mut()) {
            Some((change, moved)) => is_inherited(change, item, moved)?,
            None => false,
        };
        let open =
            item_finding(Code::ReviewOpen, "nobody has resolved the item", item, next_step(item));
        findings.push(if is_inherited { open.with_severity(Severity::Warning) } else { open });
    }
    Ok(())
}

/// Whether the item only records a marker that the protected branch has.
fn is_inherited(
    change: &Change<'_>,
    item: &ReviewItemStatus,
    moved: &mut Remarks,
) -> Result<bool, ReadError> {
    let tag = item.item.tag();
    if moved.take(&item.text, tag) {
        return Ok(true);
    }
    for files in change.earlier_states() {
        let before = read_markers(files, &item.path)?;
        if before.iter().any(|marker| marker.id == item.id && marker.tag == tag) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn item_finding(code: Code, what: &str, item: &ReviewItemStatus, help: String) -> Finding {
    let message = format!("{what} {}, {}: {}", item.id, item.label(), shortened(&item.text, 200));
    Finding::new(code, Place { line: item.line, ..Place::file(&item.path) }, message, help)
        .about_review_item(&item.id)
}

/// What closes the item, going by its class.
fn next_step(item: &ReviewItemStatus) -> String {
    let resolve = format!("`accord review resolve {}", item.id);
    match item.class {
        Class::Question => format!("answer it: {resolve} --answer TEXT`"),
        Class::Spec => format!("correct the spec and run {resolve} --reason TEXT`"),
        Class::Suggestion if !item.recorded => {
            "if it is only a suggestion, a person notes it: `accord review submit`".into()
        }
        class if item.classified_by == ClassifiedBy::Guess && !class.needs_action() => {
            format!("its class is only a guess; confirm it: {resolve} --class {class}`")
        }
        _ => format!("fix the code and run {resolve} --reason TEXT`"),
    }
}
