//! The rule for review remarks: what a change is told must be dealt with before it lands.

mod history;
mod markers;
mod standing;

use std::collections::BTreeSet;

use accord_formats::config::Markers;
use accord_formats::review::{Class, ClassifiedBy, ItemId};
use accord_formats::{Digest, RepoPath, shortened};
pub use standing::{ReviewItemStatus, recorded_items};

use crate::{Change, Code, Finding, GateInput, Place, ReadError, ReportData, Severity, Trust};

pub(crate) fn judge(case: &GateInput<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    let setting = case.policy.gate.markers;
    if case.selection.is_explicit() {
        return Ok(());
    }
    let mut findings = Vec::new();
    report.reviews = open_items(case, &mut findings)?;
    if setting == Markers::Off {
        return Ok(());
    }
    let marked = judge_markers(case, &mut findings)?;
    let unmarked = report.reviews.iter().filter(|item| !marked.contains(&item.id));
    judge_items(case, unmarked.collect(), &mut findings)?;
    if let Some(change) = case.change {
        // A lone commit that is the head has nothing to show that the head does not.
        let has_past = change.commits.len() > usize::from(change.is_committed);
        let commits =
            if has_past { change.history.written(&[&RepoPath::default()])? } else { Vec::new() };
        for finding in history::rewritten_items(case, change, &commits)? {
            findings.push(unless_allowed(case, finding, report)?);
        }
        findings.extend(history::dropped_markers(case, change, &commits)?);
    }
    let gravest = if setting == Markers::Warn { Severity::Warning } else { Severity::Error };
    findings.iter_mut().for_each(|finding| finding.severity = finding.severity.max(gravest));
    report.findings.extend(findings);
    Ok(())
}

/// An item that was edited or deleted takes `allow`, which is bound to what is left of its file.
fn unless_allowed(
    case: &GateInput<'_>,
    finding: Finding,
    report: &mut ReportData,
) -> Result<Finding, ReadError> {
    let content = crate::content_digest(case.head, &finding.place.path)?.unwrap_or_default();
    let digest = Digest::of([finding.code.as_str(), content.as_str()]);
    Ok(match case.allowance(&finding.place.path, &digest)? {
        Some(decision) => crate::trust::allowed(finding.place, &finding.message, &decision),
        None => {
            report.breaches.push((finding.clone(), digest));
            finding
        }
    })
}

/// The open items that the change adds, or all of them.
fn open_items(
    case: &GateInput<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Vec<ReviewItemStatus>, ReadError> {
    let mut ids = Vec::new();
    match case.limiting_change() {
        Some(change) => {
            for id in change.paths.iter().filter_map(ItemId::of_file) {
                ids.extend((!change.base.has(&id.file())?).then_some(id));
            }
        }
        None => ids = recorded_items(case.head)?,
    }
    let mut open = Vec::new();
    for id in ids {
        match ReviewItemStatus::read(
            case.head,
            &|path, decision| case.is_trusted(path, decision),
            &id,
        )? {
            Some(Ok(mut item)) => {
                findings.append(&mut item.faults);
                open.extend(item.is_open().then_some(item));
            }
            Some(Err(fault)) => findings.push(fault),
            None => {}
        }
    }
    open.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(open)
}

/// Returns the IDs of the markers that it refuses.
fn judge_markers(
    case: &GateInput<'_>,
    findings: &mut Vec<Finding>,
) -> Result<BTreeSet<ItemId>, ReadError> {
    let mut refused = BTreeSet::new();
    let trust: Trust<'_> = &|path, decision| case.is_trusted(path, decision);
    for (path, marker) in markers::added(case, findings)? {
        let had_left = |id: &ItemId| {
            case.change.map_or(Ok(false), |change| {
                ReviewItemStatus::is_gone_in(change.base, trust, id, &marker)
            })
        };
        let item = ReviewItemStatus::of_marker(case.head, trust, &path, &marker, &had_left)?;
        if item.is_harmless() {
            continue;
        }
        let (what, help) = if item.resolved {
            ("the code still has the resolved marker", "remove it: `accord review strip`".into())
        } else {
            ("the change adds the review marker", next_step(&item) + ", then `accord review strip`")
        };
        findings.push(finding(Code::ReviewMarker, what, &item, help));
        refused.insert(item.id);
    }
    Ok(refused)
}

fn judge_items(
    case: &GateInput<'_>,
    items: Vec<&ReviewItemStatus>,
    findings: &mut Vec<Finding>,
) -> Result<(), ReadError> {
    let change = case.limiting_change().filter(|_| !items.is_empty());
    let mut moved = change.map(|change| markers::departed(case, change)).transpose()?;
    for item in items {
        let is_inherited = match change.zip(moved.as_mut()) {
            Some((change, moved)) => is_inherited(change, item, moved)?,
            None => false,
        };
        let open = finding(Code::ReviewOpen, "nobody has resolved the item", item, next_step(item));
        findings.push(if is_inherited { open.with_severity(Severity::Warning) } else { open });
    }
    Ok(())
}

/// Whether the item only records a marker of the base, which never blocks.
fn is_inherited(
    change: &Change<'_>,
    item: &ReviewItemStatus,
    moved: &mut markers::Remarks,
) -> Result<bool, ReadError> {
    let tag = item.item.tag();
    if moved.take(&item.text, tag) {
        return Ok(true);
    }
    for files in change.before() {
        let before = markers::markers_in(files, &item.path)?;
        if before.iter().any(|marker| marker.id == item.id && marker.tag == tag) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn finding(code: Code, what: &str, item: &ReviewItemStatus, help: String) -> Finding {
    let message = format!("{what} {}, {}: {}", item.id, item.label(), shortened(&item.text, 200));
    Finding::new(code, Place { line: item.line, ..Place::file(&item.path) }, message, help)
        .about_review_item(&item.id)
}

fn next_step(item: &ReviewItemStatus) -> String {
    let resolve = format!("`accord review resolve {}", item.id);
    match item.class {
        Class::Question => format!("answer it: {resolve} --answer TEXT`"),
        Class::Spec => format!("correct the spec and run {resolve} --reason TEXT`"),
        class if item.classified_by == ClassifiedBy::Guess && !class.needs_action() => {
            format!("a guess never unblocks; confirm it: {resolve} --class {class}`")
        }
        _ => format!("mend the code and run {resolve} --reason TEXT`"),
    }
}
