//! The finished criteria of a spec that has landed.

use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};

use super::checker::{LandedChecker, Recheck};
use super::edited_tests::Citations;
use crate::documents::{Document, ReadError, SpecSummary};
use crate::evidence::ClaimedBy;
use crate::findings::{Code, Finding};
use crate::report::Coverage;
use crate::rules::context::Context;
use crate::rules::shared::ResultIs;
use crate::rules::specs::CriterionChecker;

impl LandedChecker<'_> {
    /// Checks the landed criteria of one spec, if the change concerns it.
    pub(super) fn judge_spec(&mut self, summary: &SpecSummary) -> Result<(), ReadError> {
        let Context { input, resolver, landed_specs, successors, scope, .. } = self.context;
        let path = &summary.path;
        let recheck = self.recheck_for(path, scope.specs.contains(path), self.concerns(summary));
        let Some(recheck) = recheck else { return Ok(()) };
        let Some(document) = Document::<Spec>::read(input.head, path)? else { return Ok(()) };
        let landed = landed_specs.find(&document)?;
        if landed.versions(&document).next().is_none() {
            return Ok(());
        }
        let decisions = input.decisions(&document.subject())?;
        for criterion in &document.parsed.criteria {
            if criterion.status != Some(CriterionStatus::Implemented)
                || successors.successor_of(path, criterion.id).is_some()
            {
                continue;
            }
            let checker = CriterionChecker {
                input,
                resolver,
                document: &document,
                decisions: &decisions,
                landed: &landed,
                criterion,
                is_new: false,
            };
            let is_accepted = checker.is_accepted();
            let needs_results = recheck.needs_results && !is_accepted;
            self.judge_criterion(&checker, Recheck { needs_results, ..recheck })?;
            if let Some(old) = landed.finished(&document, criterion).next() {
                self.judge_edited_tests(&Citations {
                    cited_by: checker.cited_by(),
                    old: &old.evidence,
                    new: &criterion.evidence,
                    place: &|| document.place(&criterion.evidence_span),
                    result_is: ResultIs::optional_if(is_accepted),
                })?;
            }
        }
        Ok(())
    }

    fn judge_criterion(
        &mut self,
        checker: &CriterionChecker<'_>,
        recheck: Recheck,
    ) -> Result<(), ReadError> {
        let CriterionChecker { document, criterion, landed, .. } = *checker;
        let place = || document.place(&criterion.evidence_span);
        // An edit of Evidence cells alone does not bring a spec into scope, so it is judged here.
        let is_relinked = !recheck.is_in_scope && !checker.has_landed_with_same_evidence();
        let mut is_checked =
            is_relinked || criterion.evidence.iter().any(|item| self.touches_evidence(item));
        let mut resolves = !criterion.evidence.is_empty();
        let mut newly_cited = Vec::new();
        let mut findings = Vec::new();
        if is_relinked && !resolves {
            findings.push(broken_criterion(document, criterion, "no longer cites any evidence"));
        }
        for item in &criterion.evidence {
            let was_cited = landed.claimed_by(document, criterion, item) == ClaimedBy::Landed;
            match checker.resolver.resolve(item)? {
                _ if matches!(item, Evidence::Manual(_)) => {
                    newly_cited.extend(is_relinked.then(|| item.clone()));
                }
                Ok(Some(target)) if was_cited => {
                    let required = checker.required_test(target, ClaimedBy::Landed);
                    is_checked |= self.judge_result(required, &place, recheck, &mut findings)?;
                }
                Ok(_) => newly_cited.extend((!was_cited).then(|| item.clone())),
                Err(problem) => {
                    resolves = false;
                    // What was broken on the base already is not the change's fault.
                    if !was_cited || self.base_resolver.resolve(item)?.is_ok() {
                        let what = format!("cites `{item}`, {}", problem.reason);
                        findings
                            .push(broken_criterion(document, criterion, &what).with_evidence(item));
                    }
                }
            }
        }
        if recheck.is_in_scope || (!is_checked && findings.is_empty()) {
            return Ok(());
        }
        let mut strength = None;
        if is_relinked && resolves {
            findings.extend(checker.judge_evidence(&newly_cited, &mut self.report.required_tests)?);
            let result_is = ResultIs::optional_if(findings.iter().any(Finding::is_error));
            let weak;
            (strength, weak) = checker.judge_strength(result_is, self.report)?;
            findings.extend(weak);
        }
        let covered = resolves && !findings.iter().any(Finding::is_error);
        self.report.findings.extend(findings);
        self.report.checked.rechecked += 1;
        let coverage = Coverage::new(&document.slug(), criterion);
        self.report.acceptance_coverage.push(Coverage {
            covered,
            landed: true,
            strength,
            ..coverage
        });
        Ok(())
    }
}

/// `what` continues "AC-001 …".
fn broken_criterion(document: &Document<Spec>, criterion: &Criterion, what: &str) -> Finding {
    let slug = document.slug();
    let id = criterion.id;
    Finding::new(
        Code::EvidenceBroken,
        document.place(&criterion.evidence_span),
        format!("this change breaks a finished criterion: {id} {what}"),
        format!(
            "restore it; if it has moved, run `accord spec relink {slug}`; if the behaviour is \
             meant to change, give the new spec `supersedes: [{slug}/{id}]`"
        ),
    )
    .about_criterion(id)
}
