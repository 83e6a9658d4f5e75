//! A later spec replaces a criterion with `supersedes`, which a person must approve.

use accord_formats::spec::Spec;
use accord_formats::{CriterionRef, shortened};

use super::context::Context;
use super::specs::help_to_approve;
use crate::documents::{
    Document, ReadError, SpecSummary, Successors, find_criterion, has_criterion, is_criterion_of,
};
use crate::findings::{Code, Finding, Severity};
use crate::input::GateInput;
use crate::records::SpecState;
use crate::report::ReportData;

/// A note for each criterion that the spec newly supersedes, or an error if there is no such one.
pub(super) fn judge_new_supersedes(
    input: &GateInput<'_>,
    document: &Document<Spec>,
    index: &[SpecSummary],
) -> Result<Vec<Finding>, ReadError> {
    let slug = document.slug();
    let landed = input.landed_spec(document)?;
    let has_landed = |old| landed.versions(document).any(|was| was.supersedes.contains(old));
    let mut findings = Vec::new();
    for old in document.parsed.supersedes.iter().filter(|old| !has_landed(*old)) {
        let place = document.place(&document.parsed.supersedes_span);
        let criterion = find_criterion(input.head, index, old)?
            .filter(|_| !is_criterion_of(old, &document.path));
        findings.push(match criterion {
            Some(criterion) => Finding::new(
                Code::Superseded,
                place,
                format!("{slug} supersedes {old}: {}", shortened(&criterion.requirement, 120)),
                "that criterion is no longer due, and its test may go",
            ),
            None => Finding::new(
                Code::UnknownReference,
                place,
                format!("{slug} supersedes {old}, and no other spec has that criterion"),
                "correct it; `accord status --all` lists the specs, and `accord spec show SLUG` \
                 the criteria of one",
            )
            .with_severity(Severity::Error),
        });
    }
    Ok(findings)
}

/// Judges the `supersedes` of the specs in scope, and the criteria that others supersede in them.
pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    let Context { input, specs, index, successors, .. } = context;
    let findings = &mut report.findings;
    for spec in specs {
        let path = &spec.summary.path;
        let may_be_misnamed =
            !successors.is_empty() && input.change.is_some_and(|change| change.touches(path));
        if !may_be_misnamed && spec.summary.supersedes.is_empty() {
            continue;
        }
        let Some(document) = Document::<Spec>::read(input.head, path)? else { continue };
        if may_be_misnamed {
            findings.extend(misnamed_criteria(input, &document, index, successors)?);
        }
        if spec.summary.supersedes.is_empty() {
            continue;
        }
        // Superseding weakens a spec, so it takes an approval whatever `require_approval` says.
        let mut found = judge_new_supersedes(input, &document, index)?;
        let needs_approval =
            |it: &mut Finding| it.code == Code::Superseded && spec.state != SpecState::Approved;
        let unapproved: Vec<Finding> = found.extract_if(.., needs_approval).collect();
        findings.extend(found);
        // Under `require_approval`, the rule for approvals has said so already.
        if !input.policy.gate.require_approval {
            findings.extend(unapproved.into_iter().map(|note| {
                let message = format!("this takes an approval: {}", note.message);
                Finding::new(
                    Code::ApprovalMissing,
                    note.place,
                    message,
                    help_to_approve(&spec.slug),
                )
            }));
        }
    }
    Ok(())
}

/// `supersedes` goes by name, so two things are errors. A new criterion with the name of a
/// superseded one would never be due. A superseded one under a new name would be due again.
fn misnamed_criteria(
    input: &GateInput<'_>,
    document: &Document<Spec>,
    index: &[SpecSummary],
    successors: &Successors,
) -> Result<Vec<Finding>, ReadError> {
    let landed = input.landed_spec(document)?;
    let mut findings = Vec::new();
    for criterion in &document.parsed.criteria {
        let name = CriterionRef::new(document.path.stem(), criterion.id);
        let has_it = |old: &Spec| has_criterion(old, criterion.id, &criterion.requirement);
        let is_new = !landed.versions(document).any(has_it);
        let former =
            landed.former_path(document).and_then(|path| successors.of(path, criterion.id));
        let (message, help) = match (successors.of(&document.path, criterion.id), former) {
            (Some(successor), _) if is_new && has_landed(input, index, &name)? => (
                format!("{successor} supersedes an earlier {name}, so this one would never be due"),
                "give the spec another name, or the criterion another ID".to_owned(),
            ),
            (None, Some(successor)) => (
                format!("{successor} supersedes this criterion under the spec's former name"),
                format!("keep that name, or put {name} in the `supersedes` of {successor}"),
            ),
            _ => continue,
        };
        let finding =
            Finding::new(Code::UnknownReference, document.place(&criterion.id_span), message, help);
        findings.push(finding.with_severity(Severity::Error).about_criterion(criterion.id));
    }
    Ok(findings)
}

/// Whether a spec of the protected branch supersedes `old`.
fn has_landed(
    input: &GateInput<'_>,
    index: &[SpecSummary],
    old: &CriterionRef,
) -> Result<bool, ReadError> {
    for summary in index.iter().filter(|spec| spec.supersedes.contains(old)) {
        if let Some(spec) = Document::<Spec>::read(input.head, &summary.path)?
            && input.landed_spec(&spec)?.versions(&spec).any(|was| was.supersedes.contains(old))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
