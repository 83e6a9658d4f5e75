//! Taking back what has landed needs nobody's decision, unless it loosens the policy.

use accord_formats::shortened;

use crate::documents::{ReadError, content_digest};
use crate::findings::{Code, Finding, OnRevert, Place, Severity};
use crate::input::{GateInput, Revert, RevertedCommit, Selection};
use crate::report::ReportData;

/// If the change is an exact revert, treats each error as its code's `on_revert` column says.
pub(super) fn excuse_revert(
    input: &GateInput<'_>,
    report: &mut ReportData,
) -> Result<(), ReadError> {
    let mut excused = Vec::new();
    for finding in &report.findings {
        excused.push(is_excused(input, finding)?);
    }
    if !excused.contains(&true) {
        return Ok(());
    }
    let Some(revert) = (input.find_revert)()? else { return Ok(()) };
    let ReportData { findings, allowable, .. } = report;
    for (finding, _) in findings.iter_mut().zip(excused).filter(|(_, is_excused)| *is_excused) {
        finding.severity = Severity::Warning;
    }
    findings.retain(|finding| finding.code.on_revert() != OnRevert::Hide);
    allowable.retain(|(finding, _)| {
        findings.iter().any(|kept| kept.is_error() && kept.place.path == finding.place.path)
    });
    findings.push(revert_note(&revert));
    findings.sort_by_key(|finding| finding.severity);
    Ok(())
}

/// Whether `finding` is an error that would not block a revert.
fn is_excused(input: &GateInput<'_>, finding: &Finding) -> Result<bool, ReadError> {
    let Some(change) = input.change.filter(|_| finding.is_error()) else { return Ok(false) };
    let path = &finding.place.path;
    // `--all` wants everything finished, whatever the change is.
    let is_scoped = matches!(input.selection, Selection::InScope);
    Ok(match finding.code.on_revert() {
        OnRevert::Hide => !input.selection.is_explicit(),
        OnRevert::Warn => is_scoped,
        OnRevert::Block => false,
        OnRevert::BlockIfUntouched => {
            // The base lacks a document that git ignores, but no revert has touched that.
            is_scoped
                && !input.head.is_ignored(path)
                && content_digest(change.base, path)? != content_digest(input.head, path)?
        }
    })
}

fn revert_note(revert: &Revert) -> Finding {
    const SHOWN: usize = 5;
    let describe = |RevertedCommit { id, message }: &RevertedCommit| {
        format!("{id:.10} ({})", shortened(message.lines().next().unwrap_or_default(), 60))
    };
    let mut named: Vec<String> = revert.commits.iter().take(SHOWN).map(describe).collect();
    let more = revert.commits.len().saturating_sub(SHOWN);
    named.extend((more > 0).then(|| format!("{more} more")));
    Finding::new(
        Code::Reverted,
        Place::file(&revert.path),
        format!("the change is the exact revert of {}", named.join(", ")),
        "put anything else in a change of its own",
    )
}
