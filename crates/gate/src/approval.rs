//! Where a spec stands with the people who decide on it. It is derived, never typed.

use std::fmt;

use accord_formats::contract::{Contract, Terms};
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::expectations::Expectations;
use accord_formats::spec::Spec;
use accord_formats::task::{TaskFile, request_digest};
use accord_formats::{Digest, shortened};
use serde::Serialize;

use crate::findings::some_of;
use crate::{
    Code, Decisions, Document, Finding, GateInput, Layout, Place, ReadError, Snapshot, read_text,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SpecState {
    Draft,
    PendingReview,
    Approved,
    Rejected,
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

impl Document<Spec> {
    pub fn subject(&self) -> Subject {
        Subject::Spec(self.slug())
    }

    /// The contract, with the wishes and the request that the spec's task has in `files`.
    pub fn contract(&self, layout: &Layout, files: &dyn Snapshot) -> Result<Contract, ReadError> {
        let task =
            self.parsed.task.as_ref().map(|id| layout.find_task(files, id)).transpose()?.flatten();
        let Some(task) = task else { return Ok(Contract::of(&self.parsed, &[], None)) };
        // Every clone must find the same contract, so what git ignores is no part of it.
        let shared = |kind| Some(task.file(kind)).filter(|path| !files.is_ignored(path));
        let wishes =
            shared(TaskFile::Expectations).map(|path| Document::<Expectations>::read(files, &path));
        let request = shared(TaskFile::Request).map(|path| read_text(files, &path));
        let wishes = wishes.transpose()?.flatten();
        let request = request.transpose()?.flatten();
        let request = request.and_then(Result::ok);
        let wishes = wishes.as_ref().map_or(&[][..], |file| &file.parsed.wishes);
        Ok(Contract::of(&self.parsed, wishes, request.as_ref().and_then(request_digest)))
    }
}

impl Decisions {
    /// A spec's state at this digest of its contract. No edit ends an escalation or a rejection.
    pub fn state(&self, version: &Digest) -> SpecState {
        match (self.state_of_version(version), self.last_ruling().map(|last| &last.act)) {
            (SpecState::Approved, _) => SpecState::Approved,
            (_, Some(DecisionKind::Escalate)) => SpecState::Escalated,
            (_, Some(DecisionKind::Reject)) => SpecState::Rejected,
            (own, _) => own,
        }
    }

    /// What was decided on that very version.
    pub fn state_of_version(&self, version: &Digest) -> SpecState {
        self.state_before(self.records.len(), version)
    }

    /// The state that `decision` left its version in.
    pub fn state_when(&self, decision: &Decision) -> SpecState {
        let end = self.iter().position(|other| other == decision).map_or(0, |index| index + 1);
        self.state_before(end, &decision.digest)
    }

    fn state_before(&self, end: usize, version: &Digest) -> SpecState {
        let mut end = end;
        let mut version = version;
        let mut is_submitted = false;
        while let Some((_, decision)) = end.checked_sub(1).and_then(|last| self.records.get(last)) {
            end -= 1;
            match &decision.act {
                // A later ruling ends an earlier yes, or going back to old words would undo it.
                DecisionKind::Reject | DecisionKind::Approve { .. }
                    if decision.digest != *version =>
                {
                    break;
                }
                _ if decision.digest != *version => {}
                DecisionKind::Submit { .. } => is_submitted = true,
                DecisionKind::Approve { .. } => return SpecState::Approved,
                // A run puts a rework up again even if it changed only what is no contract.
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
        let mut known = self.iter().filter_map(|decision| decision.act.contract());
        new.digest() == *claimed
            && known
                .any(|was| was.digest() == *old && was.digest_of_terms() == new.digest_of_terms())
    }

    /// The comments of approvals, which bind all later work on the spec.
    pub fn binding_rules(&self) -> Vec<String> {
        let approvals =
            self.iter().filter(|decision| matches!(decision.act, DecisionKind::Approve { .. }));
        let mut rules: Vec<String> =
            approvals.map(|decision| decision.why.clone()).filter(|why| !why.is_empty()).collect();
        let mut seen = std::collections::HashSet::new();
        rules.retain(|rule| seen.insert(rule.clone()));
        rules
    }

    /// The contract with this digest, from any record that has it.
    pub fn contract(&self, version: &Digest) -> Option<&Contract> {
        let claiming = self.iter().filter(|decision| decision.digest == *version);
        claiming.filter_map(|decision| decision.act.contract()).find(|it| it.digest() == *version)
    }

    /// The contract with this digest, as each of its approvals and rebases has it.
    pub fn approved(&self, version: &Digest) -> impl DoubleEndedIterator<Item = &Contract> {
        self.iter().filter_map(move |decision| match &decision.act {
            DecisionKind::Approve { contract } | DecisionKind::Rebase { contract, .. } => {
                (decision.digest == *version).then_some(contract)
            }
            _ => None,
        })
    }

    /// The decisions on whole versions, each with its version's number, from 1.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &Decision)> {
        let is_on_version = |decision: &&Decision| {
            decision.act.contract().is_some()
                || matches!(
                    decision.act,
                    DecisionKind::Return | DecisionKind::Escalate | DecisionKind::Reject
                )
        };
        self.iter().filter(is_on_version).scan((0, None), |(number, last), decision| {
            let is_new = last.replace(decision).is_none_or(|last: &Decision| {
                last.digest != decision.digest
                    || matches!(
                        (&last.act, &decision.act),
                        (DecisionKind::Return, DecisionKind::Submit { .. })
                    )
            });
            *number += usize::from(is_new);
            Some((*number, decision))
        })
    }

    /// How often the spec was returned since it was last approved.
    pub fn reworks(&self) -> usize {
        let acts = self.iter().rev().map(|decision| &decision.act);
        let recent = acts.take_while(|act| !matches!(act, DecisionKind::Approve { .. }));
        recent.filter(|act| **act == DecisionKind::Return).count()
    }

    /// The last approval, return or rejection.
    pub fn last_ruling(&self) -> Option<&Decision> {
        self.iter().rfind(|decision| {
            matches!(
                decision.act,
                DecisionKind::Approve { .. }
                    | DecisionKind::Return
                    | DecisionKind::Escalate
                    | DecisionKind::Reject
            )
        })
    }
}

impl GateInput<'_> {
    /// The spec's contract as its decisions know it. A stored one may lack what the scenarios
    /// inherit, and holds for as long as that is what it was when the decision was committed.
    pub fn contract(
        &self,
        document: &Document<Spec>,
        decisions: &Decisions,
    ) -> Result<Contract, ReadError> {
        let contract = document.contract(self.layout, self.head)?;
        let record_of = |contract: &Contract| {
            let digest = contract.digest();
            decisions.records.iter().find(|(_, it)| it.digest == digest).map(|(path, _)| path)
        };
        let bare = contract.without_inherited().filter(|_| record_of(&contract).is_none());
        let Some((record, bare)) = bare.and_then(|bare| Some((record_of(&bare)?, bare))) else {
            return Ok(contract);
        };
        let folder = record.parent();
        let commits = self.change.map(|change| change.history.written(&[&folder])).transpose()?;
        let own = commits.iter().flatten().map(|commit| &*commit.files as &dyn Snapshot);
        for files in self.protected().map(|files| files as &dyn Snapshot).chain(own) {
            if let Some(was) = Document::<Spec>::read(files, &document.path)?
                && files.has(record)?
            {
                let is_same = |now: &Terms| {
                    let row = was.parsed.criterion(now.id);
                    row.and_then(|row| Terms::of(&was.parsed, row).inherited_digest())
                        == now.inherited_digest()
                };
                return Ok(if contract.criteria.iter().all(is_same) { bare } else { contract });
            }
        }
        Ok(bare)
    }

    /// The errors that keep a spec from review: its own, its wishes', and being stale.
    pub fn flaws_of(&self, document: &Document<Spec>) -> Result<Vec<Finding>, ReadError> {
        let mut findings = document.findings();
        let earlier = self.change.map(|change| change.earlier::<Spec>(&document.path));
        crate::prd::judge(
            self,
            document,
            &earlier.transpose()?.unwrap_or_default(),
            &mut findings,
        )?;
        if let Some(id) = &document.parsed.task
            && let Some(task) = self.layout.find_task(self.head, id)?
        {
            let path = task.file(TaskFile::Expectations);
            let wishes = Document::<Expectations>::read(self.head, &path)?;
            findings.extend(wishes.iter().flat_map(Document::findings));
        }
        if !document.parsed.supersedes.is_empty() {
            let index = self.head.spec_index(self.layout)?;
            findings.extend(crate::superseding::references(self, document, &index)?);
        }
        findings.retain(Finding::is_error);
        Ok(findings)
    }
}

pub(crate) fn judge(
    case: &GateInput<'_>,
    document: &Document<Spec>,
    decisions: &Decisions,
    findings: &mut Vec<Finding>,
) -> Result<SpecState, ReadError> {
    let is_required = case.policy.gate.require_approval;
    if decisions.records.is_empty() && !is_required {
        return Ok(SpecState::Draft);
    }
    let slug = document.slug();
    let contract = case.contract(document, decisions)?;
    let state = decisions.state(&contract.digest());
    let place = Place::file(&document.path);
    let approve = format!("a person reads it and runs: accord spec approve {slug}");
    let refusal = decisions.last_ruling().filter(|last| match last.act {
        DecisionKind::Approve { .. } => false,
        DecisionKind::Return => state == SpecState::Rejected,
        _ => true,
    });
    let approved = decisions.iter().rev().find_map(|decision| match &decision.act {
        DecisionKind::Approve { contract } | DecisionKind::Rebase { contract, .. } => {
            Some(contract)
        }
        _ => None,
    });
    findings.extend(match (state, refusal, approved) {
        (SpecState::Approved, ..) => None,
        (_, Some(last), _) => {
            let (verb, help) = match last.act {
                DecisionKind::Return => {
                    ("returned", format!("rework it, then: accord spec submit {slug}"))
                }
                DecisionKind::Escalate => (
                    "returned once too often",
                    format!("a person takes over, and then runs: accord spec approve {slug}"),
                ),
                _ => (
                    "rejected",
                    format!(
                        "drop the work, with `accord retire {slug} --reason …`, or rework it \
                         until a person approves"
                    ),
                ),
            };
            let why = if last.why.is_empty() {
                String::new()
            } else {
                format!(": {}", shortened(&last.why, 200))
            };
            Some(Finding::new(
                Code::SpecRejected,
                place,
                format!("{slug} was {verb} by {}{why}", last.who),
                help,
            ))
        }
        (SpecState::Rejected | SpecState::Escalated, ..) => Some(Finding::new(
            Code::SpecRejected,
            place,
            format!("this version of {slug} was turned down"),
            "go back to the approved one",
        )),
        _ if !is_required || document.is_malformed() => None,
        (_, _, Some(old)) => Some(Finding::new(
            Code::ApprovalStale,
            place,
            format!(
                "{slug} has changed since it was approved: {}",
                some_of(&contract.changes_since(old))
            ),
            format!("undo the change, or {approve}"),
        )),
        (state, ..) => {
            let state = if state == SpecState::Draft { "is a draft" } else { "waits for review" };
            Some(Finding::new(
                Code::ApprovalMissing,
                place,
                format!("{slug} {state}, and needs an approval"),
                approve,
            ))
        }
    });
    Ok(state)
}
