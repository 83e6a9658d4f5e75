//! Which of a spec's open criteria may stay open: those of a later phase, or of a plan.

use std::collections::HashSet;

use accord_formats::CriterionId;
use accord_formats::spec::{Criterion, Phase, Spec};

use crate::documents::{Document, is_marked_done};
use crate::findings::{Code, Finding, short_list};
use crate::input::GateInput;

/// What is due in one spec.
pub(super) struct Schedule {
    /// The criteria that were marked as done before the change, or are superseded.
    done_before: HashSet<CriterionId>,
    /// The phase that the change must finish. With none, all are due.
    due: Option<Phase>,
    /// Whether the change only brings a plan, so that nothing is due.
    is_planning: bool,
}

impl Schedule {
    /// `earlier` are the versions of `spec` from before the change.
    pub(super) fn new(
        input: &GateInput<'_>,
        spec: &Spec,
        earlier: &[Document<Spec>],
        superseded: impl Iterator<Item = CriterionId>,
    ) -> Self {
        let before = || earlier.iter().flat_map(|version| &version.parsed.criteria);
        let done_before: HashSet<CriterionId> =
            before().filter(|it| is_marked_done(it)).map(|it| it.id).chain(superseded).collect();
        let open_phase = |it: &Criterion| it.phase.filter(|_| !done_before.contains(&it.id));
        let first_open = spec.criteria.iter().filter_map(open_phase).min();
        // Adding a criterion to a finished phase does not make that phase the one that is due.
        let due = first_open.max(before().filter_map(open_phase).min());
        Self {
            due: due.filter(|_| input.scoped_change().is_some()),
            is_planning: input.is_planning(),
            done_before,
        }
    }

    /// Whether `criterion` was marked as done before the change, or is superseded.
    pub(super) fn was_done(&self, criterion: &Criterion) -> bool {
        self.done_before.contains(&criterion.id)
    }

    /// Whether `criterion` is open, and the change may leave it so.
    pub(super) fn may_wait(&self, criterion: &Criterion) -> bool {
        let is_in_later_phase = self.due.is_some() && criterion.phase > self.due;
        !is_marked_done(criterion)
            && (self.is_planning || (is_in_later_phase && !self.was_done(criterion)))
    }

    /// The note that the criteria in `later` stay open.
    pub(super) fn note_on_later(
        &self,
        document: &Document<Spec>,
        later: &[&Criterion],
    ) -> Option<Finding> {
        let first = later.iter().min_by_key(|criterion| criterion.phase)?;
        let place = document.place(&first.id_span);
        let slug = document.slug();
        let ids = short_list(&Vec::from_iter(later.iter().map(|criterion| criterion.id)));
        Some(match first.phase.filter(|_| !self.is_planning) {
            Some(phase) => Finding::new(
                Code::OpenPhase,
                place,
                format!("{slug} stays open from {phase} on: {ids}"),
                format!("the next change to {slug} must finish {phase}"),
            ),
            None => Finding::new(
                Code::PlanningMerge,
                place,
                format!("{slug} lands as a plan, with {ids} still open"),
                "a change that also has code must cover them",
            ),
        })
    }
}
