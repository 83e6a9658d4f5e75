//! Whether one criterion is covered.

use accord_formats::contract::{acceptance_digest, waiver_digest};
use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::shortened;
use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};

use crate::documents::{Document, ReadError, is_marked_done};
use crate::evidence::{CitedBy, ClaimedBy, RequiredTest, Resolver, Target};
use crate::findings::{Code, Finding};
use crate::input::{GateInput, LandedVersions};
use crate::records::Decisions;
use crate::rules::shared::{ResultChecker, ResultIs};

/// Judges one criterion of a spec.
pub(crate) struct CriterionChecker<'a> {
    pub(crate) input: &'a GateInput<'a>,
    pub(crate) resolver: &'a Resolver<'a>,
    pub(crate) document: &'a Document<Spec>,
    /// The decisions on the spec that count.
    pub(crate) decisions: &'a Decisions,
    pub(crate) landed: &'a LandedVersions<Spec>,
    pub(crate) criterion: &'a Criterion,
    /// Whether it was open before the change.
    pub(crate) is_new: bool,
}

impl CriterionChecker<'_> {
    /// The criterion's findings. It is covered if none is an error.
    /// `required_tests` gets the tests and checks that it cites.
    pub(super) fn judge(
        &self,
        required_tests: &mut Vec<RequiredTest>,
    ) -> Result<Vec<Finding>, ReadError> {
        let criterion = self.criterion;
        let mut findings = Vec::new();
        if criterion.status == Some(CriterionStatus::Implemented) {
            findings = self.judge_evidence(&criterion.evidence, required_tests)?;
            if !findings.iter().any(Finding::is_error) {
                return Ok(findings);
            }
        }
        let id = criterion.id;
        let slug = self.document.slug();
        let place = self.document.place(&criterion.status_span);
        let finding = |code, message: String, help: String| {
            Finding::new(code, place.clone(), message, help).about_criterion(id)
        };
        // `prove` cites nothing for a row that is waived or deferred.
        let is_set_aside =
            matches!(criterion.status, Some(CriterionStatus::Waived | CriterionStatus::Deferred));
        let mut help = if criterion.evidence.is_empty() && !is_set_aside {
            format!(
                "build it, put `ac_{:03}` or `{id}` in the name of its test, and run: accord prove",
                id.0
            )
        } else {
            format!("finish it, then cite its test: {}", self.cite_command())
        };
        let state = match criterion.status {
            Some(status @ (CriterionStatus::Waived | CriterionStatus::Deferred)) => {
                if let Some(waiver) = self.waiver() {
                    let why = shortened(&waiver.why, 120);
                    let message = format!("{id} is {status} by {}: {why}", waiver.who);
                    return Ok(vec![finding(Code::Waived, message, help)]);
                }
                findings.push(finding(
                    Code::WaiverMissing,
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
        if !is_marked_done(criterion) {
            let runnable = self.runnable_evidence()?;
            if !runnable.is_empty() {
                help = format!("finish it, then run what it cites: accord prove {slug}");
            }
            required_tests.extend(runnable);
        }
        let message = format!("{id} is {state}: {}", shortened(&criterion.requirement, 120));
        let follows = !findings.is_empty();
        findings.push(Finding { follows, ..finding(Code::IncompleteScope, message, help) });
        Ok(findings)
    }

    /// Judges `evidence`, which is all or part of what the criterion cites.
    /// `required_tests` gets the tests and checks among it.
    pub(crate) fn judge_evidence(
        &self,
        evidence: &[Evidence],
        required_tests: &mut Vec<RequiredTest>,
    ) -> Result<Vec<Finding>, ReadError> {
        let Self { input, document, criterion, landed, .. } = *self;
        let id = criterion.id;
        let place = &|| document.place(&criterion.evidence_span);
        let finding = |code, message: String, help: String| {
            Finding::new(code, place(), message, help).about_criterion(id)
        };
        if criterion.evidence.is_empty() {
            let message = format!("{id} is marked implemented, but cites no evidence");
            let help = format!("cite its test: {}", self.cite_command());
            return Ok(vec![finding(Code::NoEvidence, message, help)]);
        }
        let is_accepted = self.is_accepted();
        let mut findings = Vec::new();
        for item in evidence {
            if let Evidence::Manual(_) = item {
                if !is_accepted {
                    let message = format!("{id} cites `{item}`, which no person has accepted");
                    findings.push(finding(Code::AcceptanceMissing, message, self.help_to_accept()));
                }
                continue;
            }
            match self.resolver.resolve(item)? {
                Err(problem) => {
                    findings.push(problem.into_finding(&self.cited_by(), item, place()))
                }
                Ok(Some(target)) => {
                    let required =
                        self.required_test(target, landed.claimed_by(document, criterion, item));
                    // The rules for landed work say when that needs a new result.
                    let is_landed = required.claimed_by == ClaimedBy::Landed;
                    let result = ResultChecker { input, required: &required, place };
                    findings.extend(result.judge(ResultIs::optional_if(is_accepted || is_landed))?);
                    required_tests.push(required);
                }
                Ok(None) => {}
            }
        }
        if findings.is_empty()
            && input.policy.gate.require_proof
            && !is_accepted
            && !self.has_landed_with_same_evidence()
            && self.runnable_evidence()?.is_empty()
        {
            let message = format!("{id} cites only files, and a file proves nothing");
            let cite = self.cite_command();
            let help =
                format!("cite a test or a check, with `{cite}`, or {}", self.help_to_accept());
            findings.push(finding(Code::EvidenceUnprovable, message, help));
        }
        Ok(findings)
    }

    /// What is wrong with the evidence, whatever running it would show. Continues "AC-001 …".
    pub(super) fn evidence_problem(&self) -> Result<Option<String>, ReadError> {
        let criterion = self.criterion;
        match criterion.status {
            Some(CriterionStatus::Waived | CriterionStatus::Deferred) => return Ok(None),
            Some(CriterionStatus::Implemented) if criterion.evidence.is_empty() => {
                return Ok(Some("cites no evidence".into()));
            }
            _ => {}
        }
        for item in &criterion.evidence {
            let reason = match item {
                Evidence::Manual(_) => {
                    (!self.is_accepted()).then(|| "which no person has accepted".to_owned())
                }
                _ => self.resolver.resolve(item)?.err().map(|problem| problem.reason),
            };
            if let Some(reason) = reason {
                return Ok(Some(format!("cites `{item}`, {reason}")));
            }
        }
        Ok(None)
    }

    /// The tests and checks that an open criterion cites, so that `accord prove` can try them.
    pub(super) fn runnable_evidence(&self) -> Result<Vec<RequiredTest>, ReadError> {
        let mut runnable = Vec::new();
        for item in &self.criterion.evidence {
            let target = self.resolver.resolve(item)?.ok().flatten();
            runnable.extend(target.map(|target| self.required_test(target, ClaimedBy::Open)));
        }
        Ok(runnable)
    }

    /// Whether the protected branch has it finished, and citing just what it cites here.
    pub(crate) fn has_landed_with_same_evidence(&self) -> bool {
        let mut versions = self.landed.finished(self.document, self.criterion);
        versions.any(|old| old.evidence == self.criterion.evidence)
    }

    /// Whether a person has accepted its evidence, for this wording.
    pub(crate) fn is_accepted(&self) -> bool {
        self.decisions.iter().any(|decision| {
            decision.kind == DecisionKind::Accept { criterion: self.criterion.id }
                && decision.digest == acceptance_digest(self.criterion)
        })
    }

    /// A person's waiver of it, for this wording.
    fn waiver(&self) -> Option<&Decision> {
        self.decisions.iter().rfind(|decision| {
            decision.kind == DecisionKind::Waive { criterion: self.criterion.id }
                && decision.digest == waiver_digest(self.criterion)
        })
    }

    pub(crate) fn cited_by(&self) -> CitedBy {
        let is_new = self.is_new && !self.is_guard();
        CitedBy::Criterion { spec: self.document.path.clone(), id: self.criterion.id, is_new }
    }

    /// Whether it says that behaviour stays as it is.
    pub(super) fn is_guard(&self) -> bool {
        self.document.parsed.is_guard(self.criterion)
    }

    pub(crate) fn required_test(&self, target: Target, claimed_by: ClaimedBy) -> RequiredTest {
        RequiredTest { target, cited_by: self.cited_by(), claimed_by, budget: None }
    }

    fn cite_command(&self) -> String {
        let slug = self.document.slug();
        format!("accord spec set {slug} {} implemented --evidence PATH::TEST", self.criterion.id)
    }

    pub(super) fn help_to_accept(&self) -> String {
        let slug = self.document.slug();
        let id = self.criterion.id;
        format!("have a person check it and run: accord spec accept {slug} {id} --reason \"…\"")
    }
}
