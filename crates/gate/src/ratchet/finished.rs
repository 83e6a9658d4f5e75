//! What was finished stays finished, and keeps the tests that it rests on.

use accord_formats::spec::{Criterion, CriterionStatus, Spec};

use super::Ratchet;
use crate::coverage::is_claimed;
use crate::evidence::Resolver;
use crate::{Code, Document, Finding, ReadError};

impl Ratchet<'_> {
    /// Says nothing of a row that another rule has refused.
    pub(super) fn keep_finished(
        &mut self,
        old: &Spec,
        spec: &Document<Spec>,
    ) -> Result<(), ReadError> {
        for was in old.criteria.iter().filter(|row| is_claimed(row)) {
            let is_due = |_: &_| self.successors.of(&spec.path, was.id).is_none();
            let Some(now) = spec.parsed.criterion(was.id).filter(is_due) else { continue };
            let id = now.id;
            let place = spec.place(&now.status_span);
            let is_refused = |finding: &Finding| {
                finding.is_error()
                    && (&finding.place.path, finding.place.line) == (&place.path, place.line)
            };
            if self.report.findings.iter().any(is_refused) {
                continue;
            }
            let (code, message) = if !is_claimed(now) {
                (
                    Code::CriterionPostponed,
                    format!("{id} was finished on the protected branch, and is open again"),
                )
            } else if let Some(lost) = self.lost_test(was, now)? {
                (
                    Code::EvidenceBroken,
                    format!("{id} rested on `{lost}`, which is gone, and nothing takes its place"),
                )
            } else {
                continue;
            };
            self.breach(Finding::new(code, place, &message, "restore it"), &[&message])?;
        }
        Ok(())
    }

    /// A test that the row has stopped citing and the change has taken away.
    fn lost_test(&self, was: &Criterion, now: &Criterion) -> Result<Option<String>, ReadError> {
        if now.status != Some(CriterionStatus::Implemented) || was.evidence == now.evidence {
            return Ok(None);
        }
        let base = Resolver::new(self.case, self.change.base);
        let head = Resolver::new(self.case, self.case.head);
        for new in now.evidence.iter().filter(|item| !was.evidence.contains(item)) {
            if matches!(head.resolve(new)?, Ok(Some(_))) {
                return Ok(None);
            }
        }
        for old in was.evidence.iter().filter(|item| !now.evidence.contains(item)) {
            if matches!(base.resolve(old)?, Ok(Some(_))) && head.resolve(old)?.is_err() {
                return Ok(Some(old.to_string()));
            }
        }
        Ok(None)
    }
}
