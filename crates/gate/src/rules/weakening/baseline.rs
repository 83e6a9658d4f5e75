//! The earlier versions of a spec or wish that a change may not fall behind.

use std::fmt;

use accord_formats::contract::Contract;
use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::spec::Spec;

/// When an earlier version was the one that counted. Messages show it as a phrase.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    Landed,
    Submitted,
    Approved,
    /// A wish was `partial` or `missed` in one of the change's commits.
    Failed,
}

impl fmt::Display for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Landed => "on the protected branch",
            Self::Submitted => "when it was submitted",
            Self::Approved => "when it was approved",
            Self::Failed => "when it failed",
        })
    }
}

/// An earlier version of a spec, all of whose promises the head must keep.
pub(super) struct Baseline {
    pub(super) contract: Contract,
    pub(super) when: When,
}

impl Baseline {
    /// The baselines of one spec: the base's version until another is approved, and each submitted
    /// one until it is decided on. `decisions` are the change's own on that spec, oldest first.
    pub(super) fn all<'a>(
        on_base: Option<&Spec>,
        decisions: impl Iterator<Item = &'a Decision>,
    ) -> Vec<Self> {
        let mut settled = on_base
            .map(|spec| Self { contract: Contract::of(spec, &[], None), when: When::Landed });
        let mut submitted = Vec::new();
        for decision in decisions {
            match &decision.kind {
                DecisionKind::Submit { contract } => {
                    submitted.push(Self { contract: contract.clone(), when: When::Submitted });
                }
                DecisionKind::Approve { contract } => {
                    settled = Some(Self { contract: contract.clone(), when: When::Approved });
                    submitted.clear();
                }
                DecisionKind::Reject if on_base.is_none() => {
                    settled = None;
                    submitted.clear();
                }
                DecisionKind::Return | DecisionKind::Escalate | DecisionKind::Reject => {
                    submitted.clear();
                }
                _ => {}
            }
        }
        settled.into_iter().chain(submitted).collect()
    }
}
