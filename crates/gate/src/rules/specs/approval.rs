//! A spec that a person has turned down cannot merge. Under `require_approval`, only an approved
//! one can.

use accord_formats::contract::Contract;
use accord_formats::decision::DecisionKind;
use accord_formats::difference::Difference;
use accord_formats::spec::Spec;
use accord_formats::{Slug, shortened};

use crate::documents::{Document, ReadError};
use crate::findings::{Code, Finding, Place, short_list};
use crate::input::GateInput;
use crate::records::{Decisions, SpecState};

/// Returns the spec's state. `findings` gets the reason, if that state blocks it.
pub(super) fn judge_approval(
    input: &GateInput<'_>,
    document: &Document<Spec>,
    decisions: &Decisions,
    findings: &mut Vec<Finding>,
) -> Result<SpecState, ReadError> {
    let is_required = input.policy.gate.require_approval;
    if decisions.records.is_empty() && !is_required {
        return Ok(SpecState::Draft);
    }
    let contract = input.contract(document, decisions)?;
    let state = decisions.state(&contract.digest());
    if state == SpecState::Approved {
        return Ok(state);
    }
    if let Some(finding) = rejection(document, decisions, state) {
        findings.push(finding);
    } else if is_required && !document.is_malformed() {
        findings.push(missing_approval(document, decisions, &contract, state));
    }
    Ok(state)
}

/// The help for a spec that waits for an approval.
pub(crate) fn help_to_approve(slug: &Slug) -> String {
    format!("a person reads it and runs: accord spec approve {slug}")
}

/// The finding for a spec that was returned, escalated or rejected.
fn rejection(
    document: &Document<Spec>,
    decisions: &Decisions,
    state: SpecState,
) -> Option<Finding> {
    let slug = document.slug();
    let place = Place::file(&document.path);
    let refusal = decisions.last_review().filter(|last| match last.kind {
        DecisionKind::Approve { .. } => false,
        // A return ends with the rework.
        DecisionKind::Return => state == SpecState::Rejected,
        _ => true,
    });
    let Some(refusal) = refusal else {
        return matches!(state, SpecState::Rejected | SpecState::Escalated).then(|| {
            let message = format!("this version of {slug} was turned down");
            Finding::new(Code::SpecRejected, place, message, "go back to the approved one")
        });
    };
    let (verb, help) = match refusal.kind {
        DecisionKind::Return => ("returned", format!("rework it, then: accord spec submit {slug}")),
        DecisionKind::Escalate => (
            "returned once too often",
            format!("a person takes over, and then runs: accord spec approve {slug}"),
        ),
        _ => (
            "rejected",
            format!(
                "drop the work, with `accord retire {slug} --reason …`, or rework it until a \
                 person approves"
            ),
        ),
    };
    let mut message = format!("{slug} was {verb} by {}", refusal.who);
    if !refusal.why.is_empty() {
        message += &format!(": {}", shortened(&refusal.why, 200));
    }
    Some(Finding::new(Code::SpecRejected, place, message, help))
}

/// The finding for a spec that was never approved, or has changed since.
fn missing_approval(
    document: &Document<Spec>,
    decisions: &Decisions,
    contract: &Contract,
    state: SpecState,
) -> Finding {
    let slug = document.slug();
    let place = Place::file(&document.path);
    let approve = help_to_approve(&slug);
    let approved = decisions.iter().rev().find_map(|decision| match &decision.kind {
        DecisionKind::Approve { contract } | DecisionKind::Rebase { contract, .. } => {
            Some(contract)
        }
        _ => None,
    });
    if let Some(approved) = approved {
        let changes = contract.changes_since(approved);
        let changes = short_list(&Vec::from_iter(changes.iter().map(Difference::summary)));
        let message = format!("{slug} has changed since it was approved: {changes}");
        let help = format!("undo the change, or {approve}");
        return Finding::new(Code::ApprovalStale, place, message, help);
    }
    let state = if state == SpecState::Draft { "is a draft" } else { "waits for review" };
    let message = format!("{slug} {state}, and needs an approval");
    Finding::new(Code::ApprovalMissing, place, message, approve)
}
