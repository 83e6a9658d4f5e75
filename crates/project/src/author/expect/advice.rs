//! What follows from an edit of a wish without the user saying so: its evidence type, and warnings.

use accord_formats::expectations::edit::{NewOverride, NewProof};
use accord_formats::expectations::{EvidenceType, OverrideAuthor, WishStatus};
use accord_formats::spec::Evidence;
use accord_formats::{TaskId, WishId};
use accord_gate::{Code, FindingSubject, Selection};

use super::file::Edited;
use super::status::show;
use crate::judge::gate;
use crate::{Project, Warning};

/// Fills in the evidence type that the rest of `new` implies, unless it has one. A budget means a
/// measurement; text to look for, or only files, means static.
pub fn infer_evidence_type(new: NewProof) -> NewProof {
    let is_file = |item: &Evidence| matches!(item, Evidence::File(_));
    let is_static = new.contains.is_some()
        || new.lacks.is_some()
        || (!new.proof.is_empty() && new.proof.iter().all(is_file));
    let evidence_type = (new.evidence_type)
        .or(new.budget.is_some().then_some(EvidenceType::Measurement))
        .or(is_static.then_some(EvidenceType::Static));
    NewProof { evidence_type, ..new }
}

/// Warns of each wish that fails in a new way and still has an override from before, which would
/// excuse the new failure too.
pub fn old_override_warnings(edited: &Edited, before: WishStatus) -> Vec<Warning> {
    let failing = edited.wishes.iter().filter(|it| it.status.is_failing() && it.status != before);
    let warnings = failing.filter_map(|wish| {
        let reason = &wish.override_.as_ref()?.reason;
        Some(Warning::new(
            format!("wish `{}` still has an earlier override: {reason}", wish.id),
            format!("if it should not excuse this, remove its lines from {}", edited.path),
        ))
    });
    warnings.collect()
}

/// Warns of each wish that the edit has dropped, if the gate wants a person's decision for that.
pub fn dropped_warnings(project: &Project, edited: &Edited) -> Vec<Warning> {
    let dropped = edited
        .wishes
        .iter()
        .filter(|wish| matches!(wish.status, WishStatus::NotApplicable | WishStatus::Deleted));
    let warnings = dropped.filter_map(|wish| {
        let judged = gate::judge(project, &gate::Range::default(), Selection::InScope).ok()?;
        let refusal = judged.report.into_data().findings.into_iter().find(|finding| {
            (finding.code, &finding.place.path) == (Code::WishReset, &edited.path)
                && finding.is_error()
                && finding.subject == FindingSubject::Wish(wish.id.clone())
        })?;
        Some(Warning::new(format!("the gate refuses this: {}", refusal.message), refusal.help))
    });
    warnings.collect()
}

/// Warns if an agent's override does not count yet, because its follow-up task is in no backlog.
pub fn follow_up_warning(
    project: &Project,
    task: &TaskId,
    wish: &WishId,
    new: &NewOverride<'_>,
) -> Option<Warning> {
    let follow_up = new.artifact.filter(|_| new.by == OverrideAuthor::Agent)?;
    let (_, judged) = show(project, task).ok()?;
    let still_blocks = judged.report.expectations.first()?.focus.iter().any(|id| id.same_as(wish));
    still_blocks.then(|| {
        Warning::new(
            "the override does not count for the gate yet",
            format!("list {follow_up} in the protected branch's backlog.md or tasks.md"),
        )
    })
}
