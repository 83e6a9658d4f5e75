//! `spec show`: where a spec stands in its review.

use accord_formats::contract::Contract;
use accord_formats::decision::DecisionKind;
use accord_formats::{Digest, ProblemKind, RepoPath, Slug};
use accord_gate::SpecState;
use serde::Serialize;

use super::changes::Changes;
use super::log::Entry;
use super::state_change::StateChange;
use super::transaction::{self, SpecTransaction, Superseded, Target};
use crate::workspace::editor::malformed;
use crate::{Oid, Project, Result};

/// Where a spec stands in its review.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Overview {
    /// The spec's slug.
    pub spec: Slug,
    /// Its file.
    pub path: RepoPath,
    /// Its title, if it has one.
    pub title: Option<String>,
    /// The state of its current version.
    pub state: SpecState,
    /// Whether it is `rejected` only in that a person has sent it back for rework.
    pub returned: bool,
    /// The digest of `contract`, which identifies this version.
    pub digest: Digest,
    /// What an approval covers.
    pub contract: Contract,
    /// The criteria of other specs that it replaces.
    pub superseded: Vec<Superseded>,
    /// The task's expectations file, if git ignores it. Its wishes are then no part of the
    /// contract.
    pub ignored: Option<RepoPath>,
    /// The comments of its approvals, which bind the work.
    pub rules: Vec<String>,
    /// The last return or rejection, unless an approval has followed.
    pub objection: Option<Entry>,
    /// What has changed since a person last decided on it. `None` if nobody has decided on another
    /// version.
    pub changes: Option<Changes>,
}

/// A spec's state and text.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Shown {
    /// Where it stands.
    #[serde(flatten)]
    pub overview: Overview,
    /// The whole Markdown file.
    pub text: String,
    /// The decisions that a person can make on it now, the usual one first.
    #[serde(skip)]
    pub offered: &'static [StateChange],
}

/// Reads the spec that `target` names.
pub fn show(project: &Project, target: Target<'_>) -> Result<Shown> {
    transaction::read(project, target, |spec| {
        if spec.document.parsed.problems.iter().any(|it| it.kind == ProblemKind::Unreadable) {
            return Err(malformed(&spec.document));
        }
        let text = spec.document.text.as_str().to_owned();
        Ok(Shown { overview: spec.overview()?, text, offered: spec.offered()? })
    })
}

/// The commit that the spec was written against. It fails unless the spec is ready for review.
pub fn ready_base(project: &Project, target: Target<'_>) -> Result<Oid> {
    transaction::read(project, target, |spec| spec.require_ready())
}

impl SpecTransaction<'_> {
    pub(super) fn overview(&self) -> Result<Overview> {
        let decisions = &self.decisions;
        let state = self.state();
        let objection = decisions.last_review().filter(|last| {
            state != SpecState::Approved && !matches!(last.kind, DecisionKind::Approve { .. })
        });
        Ok(Overview {
            spec: self.document.slug(),
            path: self.document.path.clone(),
            title: self.document.parsed.title.clone(),
            state,
            returned: decisions.is_return(state),
            contract: self.contract.clone(),
            ignored: self.wishes.clone().filter(|path| self.input.head.is_ignored(path)),
            superseded: self.superseded.clone(),
            rules: self.binding_rules(),
            objection: objection.map(|last| Entry::of(last, true)),
            changes: self.changes()?,
            digest: self.contract.digest(),
        })
    }
}
