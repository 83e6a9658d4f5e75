//! `spec submit | approve | return | reject | rebase | show | log`.

mod desk;
mod log;
mod moves;
mod rebase;

use accord_formats::ProblemKind;
use accord_formats::contract::Contract;
use accord_formats::decision::DecisionKind;
use accord_formats::{CriterionRef, Digest, RepoPath, Slug};
use accord_gate::SpecState;
use serde::Serialize;

pub use desk::{NewCommit, Written};
pub use log::{Entry, Log, Version, log};
pub use moves::{StateChange, StateChanged, decide, submit_rework};
pub use rebase::{Rebased, RebasedApproval, rebase};

use crate::{Project, Result};
use desk::SpecTransaction;

/// The spec that is meant.
#[derive(Clone, Copy, Default)]
pub struct Target<'a> {
    /// Its slug, its path, or its task's ID.
    pub spec: &'a str,
    /// Read from this branch, and commit to it. By default the work tree, with no commit.
    pub branch: Option<&'a str>,
    /// The digest of the contract that the person read, or its start. Any other is refused.
    pub digest: Option<&'a str>,
}

/// Where a spec stands.
#[derive(Debug, Serialize)]
pub struct Overview {
    pub spec: Slug,
    pub path: RepoPath,
    pub title: Option<String>,
    pub state: SpecState,
    pub digest: Digest,
    pub contract: Contract,
    /// What the contract supersedes, in words.
    pub superseded: Vec<Superseded>,
    /// The task's wishes, if git ignores them; then they are no part of the contract.
    pub ignored: Option<RepoPath>,
    /// The comments of its approvals.
    pub rules: Vec<String>,
    /// The return or rejection that no approval has followed.
    pub objection: Option<Entry>,
    /// `None` if no other version has been ruled on.
    pub changes: Option<Changes>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Superseded {
    pub criterion: CriterionRef,
    /// `None` if no spec has it.
    pub requirement: Option<String>,
}

/// What differs from the last other version that was ruled on.
#[derive(Debug, Serialize)]
pub struct Changes {
    pub since: ReviewOutcome,
    pub list: Vec<String>,
}

/// What a person decided on a version of a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewOutcome {
    /// It may be built.
    Approved,
    /// It went back for rework, or was escalated.
    Returned,
    /// The work was ended.
    Rejected,
}

impl std::fmt::Display for ReviewOutcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub overview: Overview,
    pub text: String,
}

pub fn show(project: &Project, target: Target<'_>) -> Result<Shown> {
    desk::read(project, target, |desk| {
        if desk.document.parsed.problems.iter().any(|it| it.kind == ProblemKind::Unreadable) {
            return Err(crate::workspace::editor::malformed(&desk.document));
        }
        Ok(Shown { overview: desk.overview(), text: desk.document.text.as_str().to_owned() })
    })
}

/// The commit that the spec was written against, if the spec is fit for review.
pub fn ready_base(project: &Project, target: Target<'_>) -> Result<crate::Oid> {
    desk::read(project, target, |desk| desk.require_ready())
}

impl SpecTransaction<'_> {
    fn overview(&self) -> Overview {
        let decisions = &self.decisions;
        let digest = self.contract.digest();
        let others = decisions.iter().rev().filter(|decision| decision.digest != digest);
        let mut changes = others.filter_map(|decision| {
            let since = match decision.act {
                DecisionKind::Approve { .. } | DecisionKind::Rebase { .. } => {
                    ReviewOutcome::Approved
                }
                DecisionKind::Return | DecisionKind::Escalate => ReviewOutcome::Returned,
                DecisionKind::Reject => ReviewOutcome::Rejected,
                _ => return None,
            };
            let old = decisions.contract(&decision.digest)?;
            Some(Changes { since, list: self.contract.changes_since(old) })
        });
        let state = self.state();
        let objection = decisions.last_ruling().filter(|last| {
            state != SpecState::Approved && !matches!(last.act, DecisionKind::Approve { .. })
        });
        Overview {
            spec: self.document.slug(),
            path: self.document.path.clone(),
            title: self.document.parsed.title.clone(),
            state,
            contract: self.contract.clone(),
            ignored: self.wishes.clone().filter(|path| self.case.head.is_ignored(path)),
            superseded: self.superseded.clone(),
            rules: self.binding_rules(),
            objection: objection.map(|last| Entry::of(last, true)),
            changes: changes.next(),
            digest: digest.clone(),
        }
    }
}
