//! What a wish needs: proof if it is `met`, a check if it is `pending`, an override if it fails.

use accord_formats::config::Strictness;
use accord_formats::expectations::{HistoryLine, Wish, WishStatus};
use accord_formats::{CriterionId, WishId, shortened};

use super::checker::WishChecker;
use crate::documents::ReadError;
use crate::evidence::{CitedBy, ClaimedBy, RequiredTest, Rerun};
use crate::findings::{Code, Finding, Severity};
use crate::report::{EvidenceResult, EvidenceState};
use crate::rules::shared::{ResultChecker, ResultIs};
use crate::rules::specs::CriterionState;

/// Returns the wishes that block. `required_tests` gets the tests and checks that they all cite.
pub(super) fn judge_wishes(
    checker: &WishChecker<'_>,
    findings: &mut Vec<Finding>,
    required_tests: &mut Vec<RequiredTest>,
) -> Result<Vec<WishId>, ReadError> {
    let follow_ups = checker.follow_ups()?;
    let mut blocking = Vec::new();
    for wish in &checker.document.parsed.wishes {
        let mut found = match wish.status {
            WishStatus::Partial | WishStatus::Missed => checker.judge_failing(wish, &follow_ups)?,
            WishStatus::Pending => Vec::from_iter(checker.judge_pending(wish)),
            WishStatus::Met => checker.judge_links(wish),
            WishStatus::NotApplicable | WishStatus::Deleted => Vec::new(),
        };
        if checker.is_wanted(wish) {
            found.extend(checker.judge_proof(wish, required_tests)?);
        }
        blocking.extend(found.iter().any(Finding::is_error).then(|| wish.id.clone()));
        found.retain(|finding| !checker.follows_from_criteria(wish, finding));
        findings.extend(found);
    }
    Ok(blocking)
}

impl WishChecker<'_> {
    /// Whether `finding` only says again that criteria of `wish` are uncovered. Each of those has an
    /// error of its own, and `accord prove` settles the wish together with them.
    fn follows_from_criteria(&self, wish: &Wish, finding: &Finding) -> bool {
        let is_uncovered = |id: &CriterionId| self.has_state(*id, CriterionState::Uncovered);
        let is_known =
            |id: &CriterionId| is_uncovered(id) || self.has_state(*id, CriterionState::Covered);
        let is_effect = match finding.code {
            Code::WishUncovered => wish.links.iter().all(is_known),
            Code::WishPending => !wish.has_own_proof(),
            Code::ExpectationsBlocked => {
                !wish.has_own_proof()
                    && wish.override_.is_none()
                    && wish.history.last().is_some_and(HistoryLine::is_from_prove)
            }
            _ => false,
        };
        is_effect && wish.links.iter().any(is_uncovered)
    }

    /// Whether the wish waits for a later phase.
    fn is_for_later(&self, wish: &Wish) -> bool {
        if wish.links.is_empty() {
            // It may belong to any phase, so it is due with the last.
            let mut states = self.specs.iter().flat_map(|spec| spec.criteria.values());
            return states.any(|state| *state == CriterionState::Later);
        }
        wish.links.iter().any(|id| self.has_state(*id, CriterionState::Later))
    }

    /// Whether the wish's proof must hold. Leaving a wish pending is no way around a failing check.
    fn is_due(&self, wish: &Wish) -> bool {
        match wish.status {
            WishStatus::Pending => {
                wish.has_own_proof()
                    && self.input.test_runs().is_some()
                    && !self.input.is_planning()
                    && !self.is_for_later(wish)
            }
            status => status == WishStatus::Met,
        }
    }

    fn judge_pending(&self, wish: &Wish) -> Option<Finding> {
        let is_for_later = self.is_for_later(wish);
        if wish.is_placeholder() || (is_for_later && !wish.links.is_empty()) {
            return None;
        }
        let task = &self.task.name;
        let id = &wish.id;
        let message = format!("wish `{id}` has not been checked: {}", shortened(&wish.title, 120));
        let help = if wish.has_own_proof() {
            format!("run its proof: accord prove {task}")
        } else if wish.links.iter().any(|id| self.lookup.has_tests(self.specs, *id)) {
            format!("run the tests of its criteria: accord prove {task}")
        } else {
            format!("check it, then: accord expect set {task} {id} met --reason \"what you saw\"")
        };
        let finding = self.finding(wish, Code::WishPending, message, help);
        let blocks = self.input.policy.gate.pending == Strictness::Block && !is_for_later;
        Some(if blocks { finding.with_severity(Severity::Error) } else { finding })
    }

    /// A finding for each criterion that a met wish links to, and that is not covered.
    fn judge_links(&self, wish: &Wish) -> Vec<Finding> {
        let Some(first) = self.specs.iter().find(|spec| !spec.criteria.is_empty()) else {
            return Vec::new();
        };
        let finding = |id: &CriterionId| {
            let (why, help) = match self.spec_with(*id) {
                None => (
                    format!("which the spec {} does not have", first.slug),
                    "correct the link, or add the criterion".to_owned(),
                ),
                Some(spec) => (
                    format!("which is not covered in {}", spec.slug),
                    format!("cover {id}, or set the wish back to pending until its phase is due"),
                ),
            };
            let message = format!("wish `{}` is met, but it rests on {id}, {why}", wish.id);
            self.finding(wish, Code::WishUncovered, message, help)
        };
        let is_uncovered = |id: &&CriterionId| !self.has_state(**id, CriterionState::Covered);
        wish.links.iter().filter(is_uncovered).map(finding).collect()
    }

    /// What is wrong with the proof of a wish that is due. `required_tests` gets what it cites even
    /// if it is not due, so that `accord prove` can try it.
    fn judge_proof(
        &self,
        wish: &Wish,
        required_tests: &mut Vec<RequiredTest>,
    ) -> Result<Vec<Finding>, ReadError> {
        let Self { input, task, document, .. } = *self;
        let is_due = self.is_due(wish);
        let place = &|| document.place(&wish.status_span);
        let mut findings = Vec::new();
        for item in &wish.proof {
            match self.resolver.resolve(item)? {
                Ok(Some(target)) if is_due => {
                    let claimed_by = self.landed.claimed_by(document, wish, item);
                    // The rules for landed work say when that needs a new result.
                    let result_is = ResultIs::optional_if(claimed_by == ClaimedBy::Landed);
                    let required = RequiredTest::for_wish(target, &task.name, wish, claimed_by);
                    findings.extend(
                        ResultChecker { input, required: &required, place }.judge(result_is)?,
                    );
                    required_tests.push(required);
                }
                Ok(Some(target)) => {
                    required_tests.push(RequiredTest::for_wish(
                        target,
                        &task.name,
                        wish,
                        ClaimedBy::Open,
                    ));
                }
                Err(problem) if is_due => {
                    let cited_by = CitedBy::wish(&task.name, wish);
                    findings.push(problem.into_finding(&cited_by, item, place()));
                }
                Ok(None) | Err(_) => {}
            }
        }
        if !is_due {
            return Ok(findings);
        }
        for result in self.evidence_results(wish)? {
            findings.extend(self.broken_rule(wish, &result));
        }
        if input.policy.gate.require_proof
            && !wish.has_own_proof()
            && (wish.links.is_empty() || self.specs.is_empty())
        {
            findings.push(self.finding(
                wish,
                Code::WishUnchecked,
                format!("wish `{}` is met, but nothing proves it", wish.id),
                "give it a `proof:` field with a check or a test, or link it to a criterion",
            ));
        }
        Ok(findings)
    }

    /// The finding for evidence that misses its budget, or a file that lacks its text.
    fn broken_rule(&self, wish: &Wish, result: &EvidenceResult) -> Option<Finding> {
        let EvidenceState::BreaksRule { code, help } = &result.state else { return None };
        let failed_before = result.run.as_ref().and_then(|run| run.rerun)
            == Some(Rerun::FailsOnBase)
            && self.input.scoped_change().is_some()
            && self.has_landed_as_met(wish);
        let code = if failed_before { Code::AlreadyFailing } else { *code };
        let message = format!("wish `{}` is {}, but {}", wish.id, wish.status, result.full_text());
        Some(self.finding(wish, code, message, help))
    }
}
