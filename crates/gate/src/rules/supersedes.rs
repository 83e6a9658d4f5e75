//! A later spec replaces a criterion with `supersedes`, which a person must approve.

use accord_formats::spec::Spec;
use accord_formats::{CriterionRef, shortened};

use super::context::Context;
use super::specs::help_to_approve;
use crate::documents::{
    Document, ReadError, Snapshot, SpecSummary, find_criterion, has_criterion, is_criterion_of,
};
use crate::findings::{Code, Finding, Severity};
use crate::input::LandedVersions;
use crate::records::SpecState;
use crate::report::ReportData;

pub(super) fn check(context: &Context<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    let Context { input, index, successors, landed_specs, .. } = context;
    for spec in &context.specs {
        let path = &spec.summary.path;
        let may_be_misnamed =
            !successors.is_empty() && input.change.is_some_and(|change| change.touches(path));
        if !may_be_misnamed && spec.summary.supersedes.is_empty() {
            continue;
        }
        let Some(document) = Document::<Spec>::read(input.head, path)? else { continue };
        let landed = landed_specs.find(&document)?;
        if may_be_misnamed {
            report.findings.extend(misnamed_criteria(context, &document, &landed)?);
        }
        // Superseding weakens a spec, so it takes an approval whatever `require_approval` says.
        let mut findings = judge_new_supersedes(input.head, index, &document, &landed)?;
        let needs_approval =
            |it: &mut Finding| it.code == Code::Superseded && spec.state != SpecState::Approved;
        let unapproved: Vec<Finding> = findings.extract_if(.., needs_approval).collect();
        report.findings.extend(findings);
        // Under `require_approval`, the rule for approvals has said so already.
        if !input.policy.gate.require_approval {
            for note in unapproved {
                let message = format!("this takes an approval: {}", note.message);
                let help = help_to_approve(&spec.slug);
                report.add(Finding::new(Code::ApprovalMissing, note.place, message, help));
            }
        }
    }
    Ok(())
}

/// A note for each criterion that the spec newly supersedes, or an error if there is no such one.
pub(super) fn judge_new_supersedes(
    head: &dyn Snapshot,
    index: &[SpecSummary],
    document: &Document<Spec>,
    landed: &LandedVersions<Spec>,
) -> Result<Vec<Finding>, ReadError> {
    let slug = document.slug();
    let mut findings = Vec::new();
    for name in
        document.parsed.supersedes.iter().filter(|it| !landed.already_supersedes(document, it))
    {
        let place = document.place(&document.parsed.supersedes_span);
        let is_own = is_criterion_of(name, &document.path);
        findings.push(match find_criterion(head, index, name)?.filter(|_| !is_own) {
            Some(criterion) => Finding::new(
                Code::Superseded,
                place,
                format!("{slug} supersedes {name}: {}", shortened(&criterion.requirement, 120)),
                "that criterion is no longer due, and its test may go",
            ),
            None => Finding::new(
                Code::UnknownReference,
                place,
                format!("{slug} supersedes {name}, and no other spec has that criterion"),
                "correct it; `accord status --all` lists the specs, and `accord spec show SLUG` \
                 the criteria of one",
            )
            .with_severity(Severity::Error),
        });
    }
    Ok(findings)
}

/// `supersedes` goes by name, so two things are errors. A new criterion with the name of a
/// superseded one would never be due. A superseded one under a new name would be due again.
fn misnamed_criteria(
    context: &Context<'_>,
    document: &Document<Spec>,
    landed: &LandedVersions<Spec>,
) -> Result<Vec<Finding>, ReadError> {
    let mut findings = Vec::new();
    for criterion in &document.parsed.criteria {
        let id = criterion.id;
        let name = CriterionRef::new(document.path.stem(), id);
        let is_new =
            || !landed.versions(document).any(|old| has_criterion(old, id, &criterion.requirement));
        let under_this_name = context.successors.successor_of(&document.path, id);
        let under_old_name =
            landed.former_path(document).and_then(|it| context.successors.successor_of(it, id));
        let (message, help) = match (under_this_name, under_old_name) {
            (Some(successor), _) if is_new() && has_landed_successor(context, &name)? => (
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
        findings.push(finding.with_severity(Severity::Error).about_criterion(id));
    }
    Ok(findings)
}

/// Whether a spec of the protected branch supersedes the criterion `name`.
fn has_landed_successor(context: &Context<'_>, name: &CriterionRef) -> Result<bool, ReadError> {
    for summary in context.index.iter().filter(|spec| spec.supersedes.contains(name)) {
        if let Some(spec) = Document::<Spec>::read(context.input.head, &summary.path)?
            && context.landed_specs.find(&spec)?.already_supersedes(&spec, name)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
