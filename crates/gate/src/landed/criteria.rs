//! The finished criteria of a spec that has landed.

use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};

use super::Recheck;
use super::edits::Citation;
use crate::coverage::coverage_of;
use crate::row::Row;
use crate::{ClaimedBy, Code, Coverage, Document, Finding, LandedScope, ReadError, SpecSummary};

impl Recheck<'_> {
    pub(super) fn judge_spec(&mut self, summary: &SpecSummary) -> Result<(), ReadError> {
        let case = self.case;
        let path = &summary.path;
        let is_judged = self.scope.specs.contains(path);
        let wants_results = self.concerns(summary) || self.is_worked_on(is_judged);
        if !wants_results && !self.change.touches(path) && self.reach == LandedScope::Touched {
            return Ok(());
        }
        let Some(document) = Document::<Spec>::read(case.head, path)? else { return Ok(()) };
        let landed = case.landed_spec(&document)?;
        if landed.versions(&document).next().is_none() {
            return Ok(());
        }
        let decisions = case.decisions(&document.subject())?;
        for criterion in &document.parsed.criteria {
            if criterion.status != Some(CriterionStatus::Implemented)
                || self.successors.of(path, criterion.id).is_some()
            {
                continue;
            }
            let row = Row {
                case,
                resolver: self.head,
                document: &document,
                decisions: &decisions,
                landed: &landed,
                criterion,
                is_new: false,
            };
            self.judge_row(&row, wants_results && !row.is_accepted(), is_judged)?;
            if let Some(was) = landed.finished(&document, criterion).next() {
                self.judge_edits(&Citation {
                    owner: row.owner(),
                    was: &was.evidence,
                    now: &criterion.evidence,
                    place: &|| document.place(&criterion.evidence_span),
                    may_lack: row.is_accepted(),
                })?;
            }
        }
        Ok(())
    }

    fn judge_row(
        &mut self,
        row: &Row<'_>,
        wants_results: bool,
        is_judged: bool,
    ) -> Result<(), ReadError> {
        let Row { document, criterion, landed, .. } = *row;
        let place = || document.place(&criterion.evidence_span);
        let is_relinked = !is_judged
            && !landed.finished(document, criterion).any(|was| was.evidence == criterion.evidence);
        let is_touched =
            is_relinked || criterion.evidence.iter().any(|item| self.touches_evidence(item));
        let mut is_looked_at = is_touched;
        let mut resolves = !criterion.evidence.is_empty();
        let mut new = Vec::new();
        let mut findings = Vec::new();
        if is_relinked && !resolves {
            findings.push(broken(document, criterion, "no longer cites any evidence".into()));
        }
        for item in &criterion.evidence {
            let was_cited = landed.claim(document, criterion, item) == ClaimedBy::Landed;
            match self.head.resolve(item)? {
                _ if matches!(item, Evidence::Manual(_)) => {
                    new.extend(is_relinked.then(|| item.clone()));
                }
                Ok(Some(target)) if was_cited => {
                    let need = row.need(target, ClaimedBy::Landed);
                    let held = self.hold(need, &place, wants_results, is_judged)?;
                    is_looked_at |= held.is_some();
                    findings.extend(held.into_iter().flatten());
                }
                Ok(_) => new.extend((!was_cited).then(|| item.clone())),
                Err(flaw) => {
                    resolves = false;
                    if !was_cited || self.base.resolve(item)?.is_ok() {
                        let what = format!("cites `{item}`, {}", flaw.reason);
                        findings.push(broken(document, criterion, what));
                    }
                }
            }
        }
        if is_judged || (!is_looked_at && findings.is_empty()) {
            return Ok(());
        }
        if is_relinked && resolves {
            findings.extend(row.judge_evidence(&new, &mut self.report.needs)?);
        }
        let covered = resolves && !findings.iter().any(Finding::is_error);
        self.report.findings.extend(findings);
        self.report.checked.rechecked += 1;
        let coverage = coverage_of(&document.slug(), criterion, covered);
        self.report.acceptance_coverage.push(Coverage { landed: true, ..coverage });
        Ok(())
    }
}

fn broken(document: &Document<Spec>, row: &Criterion, what: String) -> Finding {
    let slug = document.slug();
    let id = row.id;
    Finding::new(
        Code::EvidenceBroken,
        document.place(&row.evidence_span),
        format!("this change breaks a finished criterion: {id} {what}"),
        format!(
            "restore it; if it has moved, run `accord spec relink {slug}`; if the behaviour is \
             meant to change, give the new spec `supersedes: [{slug}/{id}]`"
        ),
    )
}
