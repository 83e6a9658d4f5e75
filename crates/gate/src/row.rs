//! Whether one criterion is covered.

use accord_formats::contract::{acceptance_digest, waiver_digest};
use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::shortened;
use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};

use crate::evidence::Resolver;
use crate::landed::Landed;
use crate::results;
use crate::{
    CitedBy, ClaimedBy, Code, Decisions, Document, Finding, GateInput, ReadError, RequiredTest,
    Target,
};

pub(crate) struct Row<'a> {
    pub(crate) case: &'a GateInput<'a>,
    pub(crate) resolver: &'a Resolver<'a>,
    pub(crate) document: &'a Document<Spec>,
    pub(crate) decisions: &'a Decisions,
    pub(crate) landed: &'a Landed<Spec>,
    pub(crate) criterion: &'a Criterion,
    /// It was open before the change.
    pub(crate) is_new: bool,
}

impl Row<'_> {
    /// The row is covered if none of these is an error. `needs` gets what it cites that can be run.
    pub(crate) fn judge(&self, needs: &mut Vec<RequiredTest>) -> Result<Vec<Finding>, ReadError> {
        let row = self.criterion;
        let mut findings = Vec::new();
        if row.status == Some(CriterionStatus::Implemented) {
            findings = self.judge_evidence(&row.evidence, needs)?;
            if !findings.iter().any(Finding::is_error) {
                return Ok(findings);
            }
        }
        let id = row.id;
        let slug = self.document.slug();
        let place = self.document.place(&row.status_span);
        let mut help = format!(
            "finish it, then cite its test: accord spec set {slug} {id} implemented --evidence \
             PATH::TEST"
        );
        let state = match row.status {
            Some(status @ (CriterionStatus::Waived | CriterionStatus::Deferred)) => {
                if let Some(waiver) = self.decided(&DecisionKind::Waive { criterion: id }) {
                    let message = format!(
                        "{id} is {status} by {}: {}",
                        waiver.who,
                        shortened(&waiver.why, 120)
                    );
                    return Ok(vec![Finding::new(Code::Waived, place, message, help)]);
                }
                findings.push(Finding::new(
                    Code::WaiverMissing,
                    place.clone(),
                    format!("{id} is marked {status}, but no person has waived it in this wording"),
                    format!(
                        "finish it, or have a person run: accord spec waive {slug} {id} --reason \
                         \"…\""
                    ),
                ));
                "not covered"
            }
            Some(CriterionStatus::Implemented) | None => "not covered",
            Some(CriterionStatus::NotImplemented) => "not implemented",
            Some(CriterionStatus::InProgress) => "still in progress",
            Some(CriterionStatus::Partial) => "only partly implemented",
            Some(CriterionStatus::Blocked) => "blocked",
        };
        if !self.is_claimed() && self.cite(&row.evidence, needs)? {
            help = format!("finish it, then run what it cites: accord prove {slug}");
        }
        let message = format!("{id} is {state}: {}", shortened(&row.requirement, 120));
        findings.push(Finding {
            follows: !findings.is_empty(),
            ..Finding::new(Code::IncompleteScope, place, message, help)
        });
        Ok(findings)
    }

    /// What is wrong with the evidence, apart from how it fares when it is run.
    pub(crate) fn flaw(&self) -> Result<Option<String>, ReadError> {
        let row = self.criterion;
        match row.status {
            Some(CriterionStatus::Waived | CriterionStatus::Deferred) => return Ok(None),
            Some(CriterionStatus::Implemented) if row.evidence.is_empty() => {
                return Ok(Some("cites no evidence".into()));
            }
            _ => {}
        }
        for item in &row.evidence {
            let reason = match item {
                Evidence::Manual(_) => {
                    (!self.is_accepted()).then(|| "which no person has accepted".to_owned())
                }
                _ => self.resolver.resolve(item)?.err().map(|flaw| flaw.reason),
            };
            if let Some(reason) = reason {
                return Ok(Some(format!("cites `{item}`, {reason}")));
            }
        }
        Ok(None)
    }

    fn is_claimed(&self) -> bool {
        crate::coverage::is_claimed(self.criterion)
    }

    /// The decision of this kind that is about the row as it stands.
    fn decided(&self, act: &DecisionKind) -> Option<&Decision> {
        let digest = || match act {
            DecisionKind::Waive { .. } => waiver_digest(self.criterion),
            _ => acceptance_digest(self.criterion),
        };
        self.decisions.iter().rfind(|decision| decision.act == *act && decision.digest == digest())
    }

    /// Whether a person has taken what the row cites as shown.
    pub(crate) fn is_accepted(&self) -> bool {
        self.decided(&DecisionKind::Accept { criterion: self.criterion.id }).is_some()
    }

    pub(crate) fn owner(&self) -> CitedBy {
        let id = self.criterion.id;
        let is_guard = self.document.parsed.scenarios_of(id).any(|scenario| scenario.is_guard);
        CitedBy::Criterion {
            spec: self.document.path.clone(),
            id,
            is_new: self.is_new && !is_guard,
        }
    }

    pub(crate) fn need(&self, target: Target, claim: ClaimedBy) -> RequiredTest {
        RequiredTest { target, owner: self.owner(), claim, budget: None }
    }

    /// Notes what an open row cites, so that `prove` can try it. True if there is something.
    pub(crate) fn cite(
        &self,
        evidence: &[Evidence],
        needs: &mut Vec<RequiredTest>,
    ) -> Result<bool, ReadError> {
        let before = needs.len();
        for item in evidence {
            let target = self.resolver.resolve(item)?.ok().flatten();
            needs.extend(target.map(|target| self.need(target, ClaimedBy::Open)));
        }
        Ok(needs.len() > before)
    }

    /// Judges `evidence`, which is all or part of what the row cites.
    pub(crate) fn judge_evidence(
        &self,
        evidence: &[Evidence],
        needs: &mut Vec<RequiredTest>,
    ) -> Result<Vec<Finding>, ReadError> {
        let row = self.criterion;
        let slug = self.document.path.stem();
        let id = row.id;
        let place = || self.document.place(&row.evidence_span);
        let cite = || format!("accord spec set {slug} {id} implemented --evidence PATH::TEST");
        let accept = || {
            format!("have a person check it and run: accord spec accept {slug} {id} --reason \"…\"")
        };
        if row.evidence.is_empty() {
            let message = format!("{id} is marked implemented, but cites no evidence");
            return Ok(vec![Finding::new(
                Code::NoEvidence,
                place(),
                message,
                format!("cite its test: {}", cite()),
            )]);
        }
        let is_accepted = self.is_accepted();
        let mut findings = Vec::new();
        for item in evidence {
            if let Evidence::Manual(_) = item {
                let message = format!("{id} cites `{item}`, which no person has accepted");
                findings
                    .extend((!is_accepted).then(|| {
                        Finding::new(Code::AcceptanceMissing, place(), message, accept())
                    }));
                continue;
            }
            match self.resolver.resolve(item)? {
                Err(flaw) => findings.push(
                    Finding::new(
                        flaw.code,
                        place(),
                        format!("{id} cites `{item}`, {}", flaw.reason),
                        flaw.help,
                    )
                    .with_evidence(item),
                ),
                Ok(Some(target)) => {
                    let need = self.need(target, self.landed.claim(self.document, row, item));
                    // The rule for landed work says when that needs a new result.
                    let may_lack = is_accepted || need.claim == ClaimedBy::Landed;
                    findings.extend(results::demand(self.case, &need, &place, may_lack)?);
                    needs.push(need);
                }
                Ok(None) => {}
            }
        }
        if findings.is_empty()
            && self.case.policy.gate.require_proof
            && !is_accepted
            && !self.landed.finished(self.document, row).any(|was| was.evidence == row.evidence)
            && !self.cite(&row.evidence, &mut Vec::new())?
        {
            let message = format!("{id} cites only files, and a file proves nothing");
            findings.push(Finding::new(
                Code::EvidenceUnprovable,
                place(),
                message,
                format!("cite a test or a check, with `{}`, or {}", cite(), accept()),
            ));
        }
        Ok(findings)
    }
}
