//! A spec's approval state. It is worked out from the decisions, and never stored.

use std::collections::HashSet;
use std::fmt;

use accord_formats::Digest;
use accord_formats::contract::Contract;
use accord_formats::decision::{Decision, DecisionKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::decisions::Decisions;

/// Where a spec stands with the people who decide on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SpecState {
    /// Nobody has submitted or approved this version.
    Draft,
    /// It is submitted, and waits for a person.
    PendingReview,
    /// A person has approved this version.
    Approved,
    /// A person has returned or rejected it.
    Rejected,
    /// It was returned too often, so a person has to take over.
    Escalated,
}

impl fmt::Display for SpecState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Draft => "draft",
            Self::PendingReview => "pending_review",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
            Self::Escalated => "escalated",
        })
    }
}

impl Decisions {
    /// The spec's state when its contract has the digest `version`.
    ///
    /// An escalation or a rejection holds for later versions too, until one is approved.
    pub fn state(&self, version: &Digest) -> SpecState {
        match (self.state_of_version(version), self.last_review().map(|last| &last.kind)) {
            (SpecState::Approved, _) => SpecState::Approved,
            (_, Some(DecisionKind::Escalate)) => SpecState::Escalated,
            (_, Some(DecisionKind::Reject)) => SpecState::Rejected,
            (own, _) => own,
        }
    }

    /// Whether `state` is [`SpecState::Rejected`] because of a return, so that rework may follow.
    pub fn is_return(&self, state: SpecState) -> bool {
        state == SpecState::Rejected
            && self.last_review().is_some_and(|last| last.kind == DecisionKind::Return)
    }

    /// The state by the decisions on exactly this version.
    pub fn state_of_version(&self, version: &Digest) -> SpecState {
        self.state_before(self.records.len(), version)
    }

    /// The state that `decision` left its version in.
    pub fn state_after(&self, decision: &Decision) -> SpecState {
        let end = self.iter().position(|other| other == decision).map_or(0, |index| index + 1);
        self.state_before(end, &decision.digest)
    }

    /// The state of `version` by the first `count` decisions.
    fn state_before<'a>(&'a self, count: usize, mut version: &'a Digest) -> SpecState {
        let mut is_submitted = false;
        for (_, decision) in self.records.iter().take(count).rev() {
            match &decision.kind {
                // A decision on a later version ends an earlier approval. Otherwise, going back to
                // the old words would undo that decision.
                DecisionKind::Reject | DecisionKind::Approve { .. }
                    if decision.digest != *version =>
                {
                    break;
                }
                _ if decision.digest != *version => {}
                DecisionKind::Submit { .. } => is_submitted = true,
                DecisionKind::Approve { .. } => return SpecState::Approved,
                // A run submits a rework again even if the contract stayed the same.
                DecisionKind::Return if is_submitted => break,
                DecisionKind::Return | DecisionKind::Reject => return SpecState::Rejected,
                DecisionKind::Escalate => return SpecState::Escalated,
                DecisionKind::Rebase { from, contract }
                    if self.is_rebase_of(from, contract, version) =>
                {
                    version = from
                }
                _ => {}
            }
        }
        if is_submitted { SpecState::PendingReview } else { SpecState::Draft }
    }

    /// Whether `new`, which has the digest `claimed`, differs from `old` in its base alone.
    fn is_rebase_of(&self, old: &Digest, new: &Contract, claimed: &Digest) -> bool {
        let mut known = self.iter().filter_map(|decision| decision.kind.contract());
        new.digest() == *claimed
            && known.any(|it| it.digest() == *old && it.digest_of_terms() == new.digest_of_terms())
    }

    /// The comments of the approvals, without repeats. They bind all later work on the spec.
    pub fn binding_rules(&self) -> Vec<String> {
        let approvals =
            self.iter().filter(|decision| matches!(decision.kind, DecisionKind::Approve { .. }));
        let mut rules: Vec<String> =
            approvals.map(|decision| decision.why.clone()).filter(|why| !why.is_empty()).collect();
        let mut seen = HashSet::new();
        rules.retain(|rule| seen.insert(rule.clone()));
        rules
    }

    /// The contract with this digest, from any record that has it.
    pub fn contract(&self, version: &Digest) -> Option<&Contract> {
        let claiming = self.iter().filter(|decision| decision.digest == *version);
        claiming.filter_map(|decision| decision.kind.contract()).find(|it| it.digest() == *version)
    }

    /// The contract with this digest, as each approval or rebase of it has recorded it.
    pub fn approved_contracts(
        &self,
        version: &Digest,
    ) -> impl DoubleEndedIterator<Item = &Contract> {
        self.iter().filter_map(move |decision| match &decision.kind {
            DecisionKind::Approve { contract } | DecisionKind::Rebase { contract, .. } => {
                (decision.digest == *version).then_some(contract)
            }
            _ => None,
        })
    }

    /// The decisions on whole versions of the spec, each with its version's number, from 1.
    pub fn by_version(&self) -> impl Iterator<Item = (usize, &Decision)> {
        let is_on_version = |decision: &&Decision| {
            decision.kind.contract().is_some()
                || matches!(
                    decision.kind,
                    DecisionKind::Return | DecisionKind::Escalate | DecisionKind::Reject
                )
        };
        self.iter().filter(is_on_version).scan((0, None), |(number, last), decision| {
            let is_new = last.replace(decision).is_none_or(|last: &Decision| {
                last.digest != decision.digest
                    || matches!(
                        (&last.kind, &decision.kind),
                        (DecisionKind::Return, DecisionKind::Submit { .. })
                    )
            });
            *number += usize::from(is_new);
            Some((*number, decision))
        })
    }

    /// How often the spec was returned since it was last approved.
    pub fn rework_count(&self) -> usize {
        let kinds = self.iter().rev().map(|decision| &decision.kind);
        let recent = kinds.take_while(|kind| !matches!(kind, DecisionKind::Approve { .. }));
        recent.filter(|kind| **kind == DecisionKind::Return).count()
    }

    /// The last approval, return, escalation or rejection.
    pub fn last_review(&self) -> Option<&Decision> {
        self.iter().rfind(|decision| {
            matches!(
                decision.kind,
                DecisionKind::Approve { .. }
                    | DecisionKind::Return
                    | DecisionKind::Escalate
                    | DecisionKind::Reject
            )
        })
    }
}
