//! What is put before the gate, and the order in which its rules apply.

use accord_formats::RepoPath;
use accord_formats::config::Config;

use crate::document::Format;
use crate::evidence::Resolver;
use crate::{
    Checked, Code, Document, History, Layout, Proof, ReadError, Report, Snapshot, TaskRef,
};
use crate::{coverage, files, ratchet, recheck, review, scope, tasks};

#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// From the protected branch, never from the change.
    pub policy: &'a Config,
    /// The same before any `allow`, which can add the change's own checks to `policy`.
    pub written_policy: &'a Config,
    /// The head's own `accord.toml`.
    pub proposed: &'a Config,
    /// The protected branch's tip, which the policy comes from.
    pub trunk: Option<&'a dyn Snapshot>,
    pub proof: Proof<'a>,
    pub layout: &'a Layout,
    pub head: &'a dyn Snapshot,
    /// `None` if there is nothing to compare with; then everything is judged.
    pub change: Option<&'a Change<'a>>,
    pub selection: &'a Selection,
}

pub struct Change<'a> {
    pub base: &'a dyn Snapshot,
    /// Later states of the protected branch, whose content is no part of the change.
    pub landed: Vec<&'a dyn Snapshot>,
    /// The files that differ from the base and from all that has landed, in order.
    pub paths: Vec<RepoPath>,
    /// The branches that the change comes from.
    pub branches: Vec<String>,
    pub commits: Vec<Commit>,
    /// Whether the head is a commit, as opposed to the index or the work tree.
    pub is_committed: bool,
    pub history: &'a dyn History,
}

pub struct Commit {
    pub message: String,
    pub is_merge: bool,
}

#[derive(Clone)]
pub enum Selection {
    /// What the change touches or names.
    InScope,
    All,
    /// These documents and no others.
    Only {
        specs: Vec<RepoPath>,
        tasks: Vec<TaskRef>,
    },
}

impl<'a> Change<'a> {
    /// The base, and the later states of the protected branch.
    pub(crate) fn before(&self) -> impl Iterator<Item = &'a dyn Snapshot> {
        std::iter::once(self.base).chain(self.landed.iter().copied())
    }

    /// Each version of a document from before the change, the base's first.
    pub(crate) fn earlier<T: Format>(
        &self,
        path: &RepoPath,
    ) -> Result<Vec<Document<T>>, ReadError> {
        self.before().filter_map(|snapshot| Document::read(snapshot, path).transpose()).collect()
    }
}

impl<'a> Case<'a> {
    /// Each known state of the protected branch, the base first.
    pub(crate) fn protected(&self) -> impl Iterator<Item = &'a dyn Snapshot> {
        self.change.into_iter().flat_map(Change::before).chain(self.trunk)
    }

    /// The change, where it limits what must be finished. `--all` wants everything done.
    pub(crate) fn limiting_change(&self) -> Option<&'a Change<'a>> {
        self.change.filter(|_| matches!(self.selection, Selection::InScope))
    }
}

pub fn judge(case: &Case<'_>) -> Result<Report, ReadError> {
    let trusted = case.trusted_policy()?;
    let case = &Case { policy: trusted.as_ref().unwrap_or(case.policy), ..*case };
    let mut report = Report {
        policy: case.policy.clone(),
        needs: Vec::new(),
        breaches: Vec::new(),
        mode: case.policy.gate.mode,
        checked: Checked {
            files: case.change.map(|change| change.paths.len()),
            ..Checked::default()
        },
        expectations: Vec::new(),
        specs: Vec::new(),
        acceptance_coverage: Vec::new(),
        reviews: Vec::new(),
        findings: Vec::new(),
    };
    let index = case.head.spec_index(case.layout)?;
    let scope = scope::find(case, &index, &mut report.findings)?;
    let resolver = Resolver::new(case, case.head);
    let mut specs = Vec::new();
    for path in &scope.specs {
        specs.extend(coverage::judge(case, &resolver, path, &mut report)?);
    }
    let mut has_open_work = specs.iter().any(|spec| spec.was_open);
    for task in &scope.tasks {
        let is_own = !scope.bystanders.contains(task);
        has_open_work |= tasks::judge(case, &resolver, task, &specs, &mut report)? && is_own;
    }
    if let Some(change) = case.change {
        recheck::judge(case, change, &resolver, &index, &scope, &mut report)?;
        if !matches!(case.selection, Selection::Only { .. }) {
            ratchet::judge(case, change, &index, &mut report)?;
        }
        files::judge(case, change, &index, &specs, has_open_work, &mut report.findings);
    }
    review::judge(case, &mut report)?;
    report.findings.sort_by_cached_key(|finding| {
        // Mending the spec clears these too, so the reader should meet the spec's errors first.
        let is_effect = finding.code == Code::WishUncovered;
        (finding.severity, is_effect, finding.place.path.clone(), finding.place.line)
    });
    // Several rules may read one record.
    report.findings.dedup_by(|a, b| {
        (a.code, &a.place.path, a.place.line, &a.message)
            == (b.code, &b.place.path, b.place.line, &b.message)
    });
    Ok(report)
}
