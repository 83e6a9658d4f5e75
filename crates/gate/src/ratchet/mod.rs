//! A change cannot lower its own bar: what it takes away needs a person's decision.

mod finished;
mod policy;
mod proofs;
mod records;
mod specs;
mod tasks;

use std::collections::{BTreeMap, HashSet};

use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::{Digest, RepoPath, shortened};

use crate::superseding::Successors;
use crate::{
    Change, Code, CommitChanges, Finding, GateInput, Place, ReadError, ReportData, Snapshot,
    SpecSummary,
};

struct Ratchet<'a> {
    case: &'a GateInput<'a>,
    change: &'a Change<'a>,
    index: &'a [SpecSummary],
    successors: &'a Successors,
    /// The change's commits that touched a document or a record, oldest first.
    commits: Vec<CommitChanges<'a>>,
    /// The decisions that the change brings and that count.
    decisions: Vec<Decision>,
    report: &'a mut ReportData,
    seen: HashSet<Digest>,
}

pub(crate) fn judge<'a>(
    case: &'a GateInput<'a>,
    change: &'a Change<'a>,
    index: &'a [SpecSummary],
    successors: &'a Successors,
    report: &'a mut ReportData,
) -> Result<(), ReadError> {
    let records = RepoPath::listed(".accord");
    let folders = [case.layout.spec_folders(), case.layout.task_folders(), vec![&records]].concat();
    let commits = change.history.written(&folders)?;
    let mut ratchet = Ratchet {
        case,
        change,
        index,
        successors,
        commits,
        decisions: Vec::new(),
        report,
        seen: HashSet::new(),
    };
    ratchet.judge_records()?;
    ratchet.judge_specs()?;
    ratchet.judge_tasks()?;
    ratchet.judge_policy()
}

impl<'a> Ratchet<'a> {
    /// Every file that the change or one of its commits touched, grouped by `key`.
    fn touched<K: Ord>(&self, key: impl Fn(&RepoPath) -> Option<K>) -> BTreeMap<K, Vec<RepoPath>> {
        let mut groups: BTreeMap<K, Vec<RepoPath>> = BTreeMap::new();
        let all =
            self.change.paths.iter().chain(self.commits.iter().flat_map(|commit| &commit.paths));
        for (key, path) in all.filter_map(|path| Some((key(path)?, path))) {
            let paths = groups.entry(key).or_default();
            paths.extend((!paths.contains(path)).then(|| path.clone()));
        }
        groups
    }

    /// The commits that wrote `path`.
    fn commits_with<'s>(&'s self, path: &'s RepoPath) -> impl Iterator<Item = &'s dyn Snapshot> {
        let wrote = |commit: &&CommitChanges<'_>| commit.paths.binary_search(path).is_ok();
        self.commits.iter().filter(wrote).map(|commit| &*commit.files as &dyn Snapshot)
    }

    /// Whether the head has `path` otherwise than the protected branch does.
    fn is_changed(&self, path: &RepoPath) -> bool {
        self.change.touches(path)
    }

    /// Whether `path` came from the protected branch as it is, with a past of its own.
    fn has_landed(&self, path: &RepoPath) -> Result<bool, ReadError> {
        if self.is_changed(path) || !self.case.head.has(path)? {
            return Ok(false);
        }
        // After a squash merge the base has what the change's first commits wrote.
        let first = self.commits.iter().find(|commit| commit.paths.binary_search(path).is_ok());
        let now = crate::content_digest(self.case.head, path)?;
        let start = first.map_or(self.change.base, |commit| &*commit.before);
        Ok(crate::content_digest(self.change.base, path)? != now
            || crate::content_digest(start, path)? != now)
    }

    /// Refuses `finding`, unless a person has allowed it. `exactly` is what an `allow` is bound to.
    fn breach(&mut self, finding: Finding, exactly: &[&str]) -> Result<(), ReadError> {
        let digest = crate::trust::breach_digest(&finding, exactly);
        if self.seen.insert(Digest::of([finding.place.path.as_str(), digest.as_str()])) {
            self.case.refuse_unless_allowed(finding, exactly, self.report)?;
        }
        Ok(())
    }

    fn allowed(&mut self, place: Place, what: &str, decision: &Decision) {
        self.report.findings.push(crate::trust::allowed(place, what, decision));
    }

    /// A document is gone, which takes `retire`.
    fn deleted(&mut self, code: Code, path: &RepoPath, name: &str) -> Result<(), ReadError> {
        let retires = |decision: &&Decision| match &decision.act {
            DecisionKind::Retire { files } => files.contains(path),
            _ => false,
        };
        let place = Place::file(path);
        let message = format!("{path} was deleted, or moved where the gate does not look");
        match self.decisions.iter().find(retires).cloned() {
            Some(decision) => {
                let message = format!(
                    "{name} was retired by {}: {}",
                    decision.who,
                    shortened(&decision.why, 120)
                );
                if self.seen.insert(Digest::of([decision.path().as_str()])) {
                    self.report.findings.push(Finding::new(
                        Code::Allowed,
                        place,
                        message,
                        format!("the decision is in {}", decision.path()),
                    ));
                }
            }
            None => {
                let help = format!(
                    "restore it, or have a person run: accord retire {name} --reason \"…\""
                );
                self.report.findings.push(Finding::new(code, place, message, help));
            }
        }
        Ok(())
    }
}
