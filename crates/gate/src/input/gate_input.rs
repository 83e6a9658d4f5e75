//! Everything that a verdict depends on.

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_formats::spec::Evidence;

use super::change::{Change, FindRevert};
use crate::documents::{Layout, ReadError, Snapshot, TaskRef};
use crate::evidence::{Proof, Resolver, Target, TestRuns};
use crate::findings::{Code, Finding};

/// What the gate judges, and the settings that it judges by.
#[derive(Clone, Copy)]
pub struct GateInput<'a> {
    /// The settings that apply. They come from the protected branch, never from the change.
    pub policy: &'a Config,
    /// Those settings as they are written. `accord allow` can add the change's checks to `policy`.
    pub written_policy: &'a Config,
    /// The head's own `accord.toml`.
    pub proposed: &'a Config,
    /// The tip of the protected branch.
    pub trunk: Option<&'a dyn Snapshot>,
    /// The test results.
    pub proof: Proof<'a>,
    /// Where the documents are.
    pub layout: &'a Layout,
    /// The files that are judged.
    pub head: &'a dyn Snapshot,
    /// How the head differs from the base. With no base it is `None`, and everything is judged.
    pub change: Option<&'a Change<'a>>,
    /// With no base: how the head differs from `trunk`, which tells what has landed.
    pub since_trunk: Option<&'a Change<'a>>,
    /// Which specs and tasks to judge.
    pub selection: &'a Selection,
    /// What the caller noticed while it gathered this input, such as a broken `accord.toml`.
    pub setup_findings: &'a [Finding],
    /// Finds the landed commits that the change reverts. It is only called for a blocked change.
    pub find_revert: FindRevert<'a>,
}

/// Which specs and tasks the gate judges.
#[derive(Clone)]
pub enum Selection {
    /// Those that the change touches or names.
    InScope,
    /// All of them.
    All,
    /// These and no others.
    Only {
        /// The specs' files.
        specs: Vec<RepoPath>,
        /// The tasks.
        tasks: Vec<TaskRef>,
    },
    /// These specs, for `accord spec check`: they must be sound, and may be unfinished.
    CheckSpecs(Vec<RepoPath>),
}

impl Selection {
    /// Whether the caller has listed the documents, so that the change as a whole is not judged.
    pub(crate) fn is_explicit(&self) -> bool {
        matches!(self, Self::Only { .. } | Self::CheckSpecs(_))
    }
}

impl<'a> GateInput<'a> {
    /// The change, if it decides what must be finished. `--all` wants everything finished.
    pub(crate) fn scoped_change(&self) -> Option<&'a Change<'a>> {
        self.change.filter(|_| matches!(self.selection, Selection::InScope))
    }

    /// The change, unless the caller has asked about single documents.
    pub(crate) fn judged_change(&self) -> Option<&'a Change<'a>> {
        self.change.filter(|_| !self.selection.is_explicit())
    }

    /// What the head has and the protected branch has not, whether or not there is a base.
    pub fn unlanded_change(&self) -> Option<&'a Change<'a>> {
        self.change.or(self.since_trunk)
    }

    /// Each known state of the protected branch, the base first.
    pub(crate) fn protected_states(&self) -> impl Iterator<Item = &'a dyn Snapshot> {
        self.change.into_iter().flat_map(Change::earlier_states).chain(self.trunk)
    }

    /// Whether the change has only documents, and the policy lets such a change land unfinished.
    pub(crate) fn is_planning(&self) -> bool {
        let is_prose = |path: &RepoPath| path.is_markdown() || self.layout.is_document(path);
        let is_plan =
            |change: &Change<'_>| !change.paths.is_empty() && change.paths.iter().all(is_prose);
        self.policy.gate.planning_merges && self.scoped_change().is_some_and(is_plan)
    }

    /// The test results, if they count under this policy.
    pub(crate) fn test_runs(&self) -> Option<&dyn TestRuns> {
        match self.proof {
            Proof::Fresh(runs) => Some(runs),
            Proof::Receipts(runs) => self.policy.gate.require_proof.then_some(runs),
            Proof::Unchecked => None,
        }
    }

    /// The same for one test. One that no finder sees has only its result to show for it.
    pub(crate) fn test_runs_for(&self, target: &Target) -> Option<&dyn TestRuns> {
        match self.proof {
            Proof::Receipts(runs) if target.is_case() => Some(runs),
            _ => self.test_runs(),
        }
    }

    /// Whether `evidence` names a test or file that the head lacks, or a check that neither the
    /// head nor the policy defines.
    pub fn lacks(&self, evidence: &Evidence) -> Result<bool, ReadError> {
        if matches!(evidence, Evidence::Check(name) if self.proposed.checks.contains_key(name)) {
            return Ok(false);
        }
        let resolution = self.resolver(self.head).resolve(evidence)?;
        Ok(resolution.is_err_and(|problem| problem.code == Code::EvidenceNotFound))
    }

    /// A resolver for the evidence in `snapshot`.
    pub(crate) fn resolver(&self, snapshot: &'a dyn Snapshot) -> Resolver<'a> {
        Resolver::new(self.policy, self.layout, snapshot)
    }
}
