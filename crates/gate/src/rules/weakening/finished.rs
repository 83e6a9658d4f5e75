//! A criterion that was finished stays finished, and keeps the tests that it relies on.

use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec};

use super::checker::{RESTORE, WeakeningChecker};
use crate::documents::{Document, ReadError, is_marked_done};
use crate::findings::{Code, Finding};

impl WeakeningChecker<'_> {
    /// Compares `spec` with `on_base`. A criterion that another rule has refused is left out.
    pub(super) fn keep_finished(
        &mut self,
        on_base: &Spec,
        spec: &Document<Spec>,
    ) -> Result<(), ReadError> {
        for old in on_base.criteria.iter().filter(|criterion| is_marked_done(criterion)) {
            let id = old.id;
            let is_due = self.context.successors.successor_of(&spec.path, id).is_none();
            let Some(new) = spec.parsed.criterion(id).filter(|_| is_due) else { continue };
            let (code, message) = if !is_marked_done(new) {
                (
                    Code::CriterionPostponed,
                    format!("{id} was finished on the protected branch, and is open again"),
                )
            } else if let Some(lost) = self.lost_test(old, new)? {
                (
                    Code::EvidenceBroken,
                    format!("{id} rested on `{lost}`, which is gone, and nothing takes its place"),
                )
            } else {
                continue;
            };
            let place = spec.place(&new.status_span);
            if !self.report.has_error_at(&place) {
                let finding = Finding::new(code, place, &message, RESTORE).about_criterion(id);
                self.refuse(finding, &[&message])?;
            }
        }
        Ok(())
    }

    /// A test that the criterion has stopped citing and the change has removed, if it cites no new
    /// one either.
    fn lost_test<'c>(
        &self,
        old: &'c Criterion,
        new: &Criterion,
    ) -> Result<Option<&'c Evidence>, ReadError> {
        if new.status != Some(CriterionStatus::Implemented) || old.evidence == new.evidence {
            return Ok(None);
        }
        let base = self.input.resolver(self.change.base);
        let head = &self.context.resolver;
        for added in new.evidence.iter().filter(|item| !old.evidence.contains(item)) {
            if matches!(head.resolve(added)?, Ok(Some(_))) {
                return Ok(None);
            }
        }
        for dropped in old.evidence.iter().filter(|item| !new.evidence.contains(item)) {
            if head.resolve(dropped)?.is_err() && matches!(base.resolve(dropped)?, Ok(Some(_))) {
                return Ok(Some(dropped));
            }
        }
        Ok(None)
    }
}
