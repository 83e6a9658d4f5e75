//! What the rules for one task's wishes share.

use accord_formats::CriterionId;
use accord_formats::expectations::{Expectations, Wish, WishStatus};

use super::spec_lookup::SpecLookup;
use crate::documents::{Document, TaskRef};
use crate::evidence::Resolver;
use crate::findings::{Code, Finding};
use crate::input::{GateInput, LandedVersions};
use crate::rules::specs::{CriterionState, JudgedSpec};

/// Judges the wishes of one expectations file.
#[derive(Clone, Copy)]
pub(super) struct WishChecker<'a> {
    pub(super) input: &'a GateInput<'a>,
    pub(super) resolver: &'a Resolver<'a>,
    pub(super) lookup: &'a SpecLookup<'a>,
    pub(super) task: &'a TaskRef,
    /// The task's specs.
    pub(super) specs: &'a [&'a JudgedSpec],
    pub(super) document: &'a Document<Expectations>,
    pub(super) landed: &'a LandedVersions<Expectations>,
}

impl<'a> WishChecker<'a> {
    /// False for a wish that was dropped, or whose criteria are all superseded.
    pub(super) fn is_wanted(&self, wish: &Wish) -> bool {
        let paths = Vec::from_iter(self.specs.iter().map(|spec| &spec.summary.path));
        !matches!(wish.status, WishStatus::NotApplicable | WishStatus::Deleted)
            && !self.lookup.successors.are_all_links_superseded(wish, &paths)
    }

    /// Whether the protected branch has the wish as met.
    pub(super) fn has_landed_as_met(&self, wish: &Wish) -> bool {
        self.landed.met(self.document, wish).next().is_some()
    }

    /// The first of the task's specs that has the criterion `id`.
    pub(super) fn spec_with(&self, id: CriterionId) -> Option<&'a JudgedSpec> {
        self.specs.iter().copied().find(|spec| spec.criteria.contains_key(&id))
    }

    /// Whether one of the task's specs has the criterion `id` in this state.
    pub(super) fn has_state(&self, id: CriterionId, state: CriterionState) -> bool {
        self.specs.iter().any(|spec| spec.criteria.get(&id) == Some(&state))
    }

    /// A finding at the status of `wish`.
    pub(super) fn finding(
        &self,
        wish: &Wish,
        code: Code,
        message: String,
        help: impl Into<String>,
    ) -> Finding {
        Finding::new(code, self.document.place(&wish.status_span), message, help)
            .about_wish(&wish.id)
    }
}
