//! `spec log`: every version of a spec, with its author and the decisions on it.

use accord_formats::contract::Contract;
use accord_formats::decision::{Decision, DecisionKind, Via};
use accord_formats::spec::Spec;
use accord_formats::{CriterionId, Digest, RepoPath, Slug};
use accord_gate::{Decisions, Document, Layout, Snapshot, SpecState};
use accord_git::Files;
use jiff::Timestamp;
use serde::Serialize;

use super::transaction::{self, SpecTransaction, Target};
use super::word_diff::WordDiff;
use crate::{Project, Result};

/// The history of a spec.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Log {
    /// The spec's slug.
    pub spec: Slug,
    /// The state of its current version.
    pub state: SpecState,
    /// Whether it is `rejected` only in that a person has sent it back for rework.
    pub returned: bool,
    /// Its versions, the oldest first.
    pub versions: Vec<Version>,
    /// The comments of its approvals, which bind the work.
    pub rules: Vec<String>,
}

/// One version of a spec's contract.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Version {
    /// Its number, from 1. `None` for a draft that was never submitted.
    pub number: Option<usize>,
    /// The digest of its contract.
    pub digest: Digest,
    /// The author of its first commit, or else whoever submitted it. `None` for a draft in no
    /// commit.
    pub author: Option<String>,
    /// The first commit that has it.
    pub commit: Option<String>,
    /// The last state that it reached.
    pub state: SpecState,
    /// Whether the spec is at this version now.
    pub current: bool,
    /// A line for each difference from the version before, with `[-old-]` and `{+new+}` words.
    pub changes: Vec<String>,
    /// The file that keeps it, if it was returned.
    pub copy: Option<RepoPath>,
    /// The decisions on it, the oldest first.
    pub decisions: Vec<Entry>,
    #[serde(skip)]
    contract: Option<Contract>,
}

/// One decision on a spec.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Entry {
    /// What was decided, such as `submit`, `approve`, `return` or `waive`.
    pub kind: &'static str,
    /// The criterion that was waived or accepted.
    pub criterion: Option<CriterionId>,
    /// The name of who decided.
    pub who: String,
    /// The time of the decision.
    #[schemars(with = "String")]
    pub when: Timestamp,
    /// The reason or comment.
    pub why: String,
    /// How it came about. `None` if its record does not say.
    pub via: Option<Via>,
    /// Whether the gate counts it. It does not if `[[approvers]]` asks for a signature that it
    /// lacks.
    pub counts: bool,
    #[serde(skip)]
    sequence: u32,
    #[serde(skip)]
    is_return: bool,
}

impl Entry {
    /// Whether the decision sends the spec back to its author for rework.
    pub fn is_return(&self) -> bool {
        self.is_return
    }

    pub(super) fn of(decision: &Decision, counts: bool) -> Self {
        let Decision { who, when, why, via, sequence, kind, .. } = decision.clone();
        let criterion = match kind {
            DecisionKind::Waive { criterion } | DecisionKind::Accept { criterion } => {
                Some(criterion)
            }
            _ => None,
        };
        let is_return = kind == DecisionKind::Return;
        Self { kind: kind.name(), criterion, who, when, why, via, counts, sequence, is_return }
    }
}

impl Version {
    fn draft(digest: Digest, contract: Option<Contract>) -> Self {
        Self {
            number: None,
            digest,
            author: None,
            commit: None,
            state: SpecState::Draft,
            current: false,
            changes: Vec::new(),
            copy: None,
            decisions: Vec::new(),
            contract,
        }
    }
}

/// The history of the spec that `target` names.
pub fn log(project: &Project, target: Target<'_>) -> Result<Log> {
    transaction::read(project, target, |spec| {
        let digest = spec.contract.digest();
        let mut versions = spec.decided_versions()?;
        spec.add_committed(&mut versions)?;
        if !versions.iter().any(|version| version.digest == digest) {
            versions.push(Version::draft(digest.clone(), Some(spec.contract.clone())));
        }
        let mut before: Option<Contract> = None;
        for version in &mut versions {
            let pair = version.contract.as_ref().zip(before.as_ref());
            let changes = pair.into_iter().flat_map(|(new, old)| new.changes_since(old));
            version.changes = changes.map(|change| WordDiff::from(change).to_string()).collect();
            before = version.contract.clone().or(before);
        }
        if let Some(current) = versions.iter_mut().rfind(|version| version.digest == digest) {
            current.current = true;
        }
        spec.add_other_decisions(&mut versions)?;
        Ok(Log {
            spec: spec.document.slug(),
            state: spec.state(),
            returned: spec.decisions.is_return(spec.state()),
            versions,
            rules: spec.binding_rules(),
        })
    })
}

impl SpecTransaction<'_> {
    /// The versions that were submitted, with the decisions that changed their state.
    fn decided_versions(&self) -> Result<Vec<Version>> {
        let mut versions: Vec<Version> = Vec::new();
        for (number, decision) in self.decisions.by_version() {
            if versions.len() < number {
                let contract = self.decisions.contract(&decision.digest).cloned();
                versions.push(Version {
                    number: Some(number),
                    author: Some(decision.who.clone()),
                    ..Version::draft(decision.digest.clone(), contract)
                });
            }
            let Some(version) = versions.last_mut() else { continue };
            version.decisions.push(Entry::of(decision, true));
            version.state = match decision.kind {
                DecisionKind::Submit { .. } => SpecState::PendingReview,
                DecisionKind::Approve { .. } => SpecState::Approved,
                DecisionKind::Rebase { .. } => self.decisions.state_after(decision),
                DecisionKind::Escalate => SpecState::Escalated,
                _ => SpecState::Rejected,
            };
            let copy = Layout::returned_copy(&self.document.path, number);
            if matches!(decision.kind, DecisionKind::Return | DecisionKind::Escalate)
                && self.has(&copy)?
            {
                version.copy = Some(copy);
            }
        }
        Ok(versions)
    }

    /// Gives versions their authors, and adds the drafts that were committed and never submitted.
    fn add_committed(&self, versions: &mut Vec<Version>) -> Result<()> {
        let repo = &self.project.repo;
        let layout = self.input.layout;
        let path = &self.document.path;
        let Some(tip) = self.tip else { return Ok(()) };
        let paths: Vec<RepoPath> = self.wishes.iter().chain([path]).cloned().collect();
        let mut next = 0;
        for id in repo.commits_changing(tip, &paths)? {
            let files = Files::of_commit(repo, id)?;
            let Some(document) = Document::<Spec>::read(&files, path)? else { continue };
            let contract = document.contract(layout, &files)?;
            let is_known = |bare: &Contract| self.decisions.contract(&bare.digest()).is_some();
            let contract = contract.without_inherited().filter(is_known).unwrap_or(contract);
            let digest = contract.digest();
            let known = versions.iter().position(|version| version.digest == digest);
            let index = known.unwrap_or_else(|| {
                let is_newest = digest == self.contract.digest();
                let index = if is_newest { versions.len() } else { next };
                versions.insert(index, Version::draft(digest, Some(contract)));
                index
            });
            next = next.max(index + 1);
            if let Some(version) = versions.get_mut(index).filter(|it| it.commit.is_none()) {
                version.author = Some(repo.commit(id)?.author);
                version.commit = Some(id.to_string());
            }
        }
        Ok(())
    }

    /// Adds waivers, acceptances and decisions that do not count, each to the version that was
    /// current then.
    fn add_other_decisions(&self, versions: &mut [Version]) -> Result<()> {
        for decision in Decisions::read(self.input.head, &self.document.subject())?.iter() {
            if self.decisions.by_version().any(|(_, listed)| listed == decision) {
                continue;
            }
            let is_earlier = |version: &Version| {
                version.decisions.first().is_some_and(|first| first.sequence <= decision.sequence)
            };
            let index = (versions.iter().rposition(|version| version.digest == decision.digest))
                .or_else(|| versions.iter().rposition(is_earlier))
                .or_else(|| versions.iter().position(|version| version.current));
            if let Some(version) = index.and_then(|index| versions.get_mut(index)) {
                let counts = self.decisions.iter().any(|counted| counted == decision);
                version.decisions.push(Entry::of(decision, counts));
                version.decisions.sort_by_key(|entry| entry.sequence);
            }
        }
        Ok(())
    }
}
