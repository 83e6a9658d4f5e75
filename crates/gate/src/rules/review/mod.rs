//! Review remarks must be dealt with before a change lands.
//!
//! A *marker* is a `REVIEW` comment in the code. An *item* is its record in `.accord/`.

mod history;
mod markers;
mod open;
mod settled;

use accord_formats::RepoPath;
use accord_formats::config::Markers;

use super::context::Context;
use super::shared::{Allowable, allowed_note};
use crate::documents::{ReadError, content_digest};
use crate::findings::{Finding, Severity};
use crate::input::GateInput;
use crate::report::ReportData;
use history::{dropped_markers, rewritten_items};
use open::{judge_markers, judge_open_items, open_items};

pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    let input = context.input;
    if input.selection.is_explicit() {
        return Ok(());
    }
    let mut findings = Vec::new();
    report.reviews = open_items(input, &mut findings)?;
    report.settled_reviews = settled::settled_items(input)?;
    let setting = input.policy.gate.markers;
    if setting == Markers::Off {
        return Ok(());
    }
    let marked = judge_markers(input, &mut findings)?;
    let unmarked = report.reviews.iter().filter(|item| !marked.contains(&item.id));
    judge_open_items(input, &Vec::from_iter(unmarked), &mut findings)?;
    if let Some(change) = input.change {
        // A lone commit that is the head has nothing to show that the head does not.
        let has_past = change.commits.len() > usize::from(change.is_committed);
        let commits = if has_past {
            change.history.commits_touching(&[&RepoPath::default()])?
        } else {
            Vec::new()
        };
        for finding in rewritten_items(input, change, &commits)? {
            findings.push(unless_allowed(input, finding, report)?);
        }
        findings.extend(dropped_markers(input, change, &commits)?);
    }
    if setting == Markers::Warn {
        for finding in findings.iter_mut().filter(|finding| finding.is_error()) {
            finding.severity = Severity::Warning;
        }
    }
    report.findings.extend(findings);
    Ok(())
}

/// The finding for an edited or deleted item, or the note that a person has allowed it. The
/// decision is bound to what is left of the item's file.
fn unless_allowed(
    input: &GateInput<'_>,
    finding: Finding,
    report: &mut ReportData,
) -> Result<Finding, ReadError> {
    let content = content_digest(input.head, &finding.place.path)?.unwrap_or_default();
    let refusal = Allowable::new(finding.clone(), &[content.as_str()]);
    if let Some(decision) = refusal.decision(input)? {
        return Ok(allowed_note(finding, &decision));
    }
    refusal.offer(report);
    Ok(finding)
}
