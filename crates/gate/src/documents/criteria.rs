//! Questions about criteria that several rules ask.

use accord_formats::spec::{Criterion, CriterionStatus, Spec};
use accord_formats::{CriterionId, wording};

/// Whether the criterion's status says that nothing is left to do, rightly or not.
pub(crate) fn is_marked_done(criterion: &Criterion) -> bool {
    matches!(
        criterion.status,
        Some(CriterionStatus::Implemented | CriterionStatus::Waived | CriterionStatus::Deferred)
    )
}

/// Whether `spec` has the criterion `id` with this requirement. Layout and case do not count.
pub(crate) fn has_criterion(spec: &Spec, id: CriterionId, requirement: &str) -> bool {
    spec.criterion(id).is_some_and(|own| wording(&own.requirement) == wording(requirement))
}
