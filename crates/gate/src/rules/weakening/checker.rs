//! What the rules against weakening share: the change's commits and decisions, and how to refuse.

use std::collections::HashSet;

use accord_formats::contract::Contract;
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::spec::Spec;
use accord_formats::{Digest, RepoPath, shortened};

use crate::documents::{CommitChanges, Document, ReadError, Snapshot, content_digest};
use crate::findings::{Code, Finding, Place};
use crate::input::{Change, GateInput, Rename};
use crate::records::SpecState;
use crate::report::ReportData;
use crate::rules::context::Context;
use crate::rules::shared::Allowable;

/// The usual help for an edit that takes something away.
pub(super) const RESTORE: &str = "restore it";

/// Compares the head with what came before it.
pub(super) struct WeakeningChecker<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) input: &'a GateInput<'a>,
    pub(super) change: &'a Change<'a>,
    /// The decisions that the change brings and that count, each with the present name of its
    /// subject. `judge_records` fills this.
    pub(super) decisions: Vec<Decision>,
    pub(super) renames: Vec<Rename>,
    pub(super) report: &'a mut ReportData,
    /// The change's commits that touched a document or a record, oldest first.
    commits: Vec<CommitChanges<'a>>,
    /// What has been reported, since one edit may weaken several earlier versions.
    seen: HashSet<Digest>,
}

impl<'a> WeakeningChecker<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        change: &'a Change<'a>,
        report: &'a mut ReportData,
    ) -> Result<Self, ReadError> {
        let input = context.input;
        let records = RepoPath::listed(".accord");
        let folders = [input.layout.spec_folders(), input.layout.task_folders(), vec![&records]];
        let commits = change.history.commits_touching(&folders.concat())?;
        Ok(Self {
            context,
            input,
            change,
            decisions: Vec::new(),
            renames: input.renames(change)?,
            report,
            commits,
            seen: HashSet::new(),
        })
    }

    /// Every file that the change or one of its commits touched. A file may come more than once.
    pub(super) fn touched_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.change.paths.iter().chain(self.commits.iter().flat_map(|commit| &commit.paths))
    }

    /// The files of each commit that touched `path`, oldest first.
    pub(super) fn commits_with<'s>(
        &'s self,
        path: &'s RepoPath,
    ) -> impl Iterator<Item = &'s dyn Snapshot> {
        let wrote = |commit: &&CommitChanges<'_>| commit.paths.binary_search(path).is_ok();
        self.commits.iter().filter(wrote).map(|commit| &*commit.files as &dyn Snapshot)
    }

    /// Whether the head has `path` as it came from the protected branch, by a merge. What the
    /// change's commits did to it earlier then no longer matters.
    pub(super) fn came_by_merge(&self, path: &RepoPath) -> Result<bool, ReadError> {
        if self.change.touches(path) || !self.input.head.has(path)? {
            return Ok(false);
        }
        // After a squash merge the base has what the change's first commits wrote.
        let first = self.commits.iter().find(|commit| commit.paths.binary_search(path).is_ok());
        let now = content_digest(self.input.head, path)?;
        let start = first.map_or(self.change.base, |commit| &*commit.before);
        Ok(content_digest(self.change.base, path)? != now || content_digest(start, path)? != now)
    }

    /// The change's rename of `subject`.
    pub(super) fn rename_of(&self, subject: &Subject) -> Option<&Rename> {
        self.renames.iter().find(|rename| rename.from == *subject)
    }

    /// The change's own decisions on `subject`, oldest first.
    pub(super) fn decisions_on(&self, subject: &Subject) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().filter(move |decision| decision.subject == *subject)
    }

    /// Whether the change brings an approval of `spec` as it is. An approval from an earlier change
    /// does not let this one go back to what was approved then.
    pub(super) fn is_newly_approved(&self, spec: &Document<Spec>) -> Result<bool, ReadError> {
        let subject = spec.subject();
        let own = self.decisions.iter().filter(|decision| decision.subject == subject);
        let approved: Vec<&Contract> = own
            .filter(|decision| matches!(decision.kind, DecisionKind::Approve { .. }))
            .filter_map(|decision| decision.kind.contract())
            .collect();
        if approved.is_empty() {
            return Ok(false);
        }
        let decisions = self.input.decisions(&subject)?;
        let contract = self.input.contract(spec, &decisions)?;
        Ok(approved.iter().any(|other| other.digest_of_terms() == contract.digest_of_terms())
            && decisions.state(&contract.digest()) == SpecState::Approved)
    }

    /// Reports `finding`, unless a person has allowed it. See [`Allowable::new`] for `bound_to`.
    pub(super) fn refuse(&mut self, finding: Finding, bound_to: &[&str]) -> Result<(), ReadError> {
        let refusal = Allowable::new(finding, bound_to);
        let key = Digest::of([refusal.finding.place.path.as_str(), refusal.digest.as_str()]);
        if self.seen.insert(key) {
            refusal.report(self.input, self.report)?;
        }
        Ok(())
    }

    /// Reports that `path`, a file of the spec or task `name`, is gone. That takes `accord retire`.
    pub(super) fn refuse_deletion(&mut self, code: Code, path: &RepoPath, name: &str) {
        let retires = |decision: &&Decision| match &decision.kind {
            DecisionKind::Retire { files } => files.contains(path),
            _ => false,
        };
        let place = Place::file(path);
        let Some(decision) = self.decisions.iter().find(retires) else {
            let message = format!("{path} was deleted, or moved where the gate does not look");
            let help =
                format!("restore it, or have a person run: accord retire {name} --reason \"…\"");
            return self.report.add(Finding::new(code, place, message, help));
        };
        if self.seen.insert(Digest::of([decision.path().as_str()])) {
            let why = shortened(&decision.why, 120);
            let message = format!("{name} was retired by {}: {why}", decision.who);
            let help = format!("the decision is in {}", decision.path());
            self.report.add(Finding::new(Code::Allowed, place, message, help));
        }
    }
}
