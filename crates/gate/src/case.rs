//! What is put before the gate, and the order in which its rules apply.

use accord_formats::RepoPath;
use accord_formats::config::Config;

use crate::coverage::{Judged, JudgedSpec};
use crate::document::Format;
use crate::evidence::Resolver;
use crate::scope::Scope;
use crate::superseding::{self, Successors};
use crate::{
    Code, Document, FindRevert, Finding, FormerNames, History, Layout, Place, Proof, ReadError,
    Report, ReportData, Snapshot, TaskRef, TestInputs,
};
use crate::{coverage, files, landed, parallel, ratchet, results, review, scope, scripts, tasks};

#[derive(Clone, Copy)]
pub struct GateInput<'a> {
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
    /// With no `change`: how the head differs from `trunk`, which tells what has landed.
    pub since_trunk: Option<&'a Change<'a>>,
    pub selection: &'a Selection,
    /// What the caller noticed while it gathered this input, such as a broken `accord.toml`.
    pub setup_findings: &'a [Finding],
    /// Finds the landed commits that the change reverts. It is only called for a blocked change.
    pub find_revert: FindRevert<'a>,
}

pub struct Change<'a> {
    pub base: &'a dyn Snapshot,
    /// Later states of the protected branch, whose content is no part of the change.
    pub landed: Vec<&'a dyn Snapshot>,
    /// The files that differ from the base and from all that has landed, in order.
    pub paths: Vec<RepoPath>,
    /// The specs and tasks' files among them that the head lacks.
    pub deleted: Vec<RepoPath>,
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
    /// These specs, for `accord spec check`: they must be sound, and may be unfinished.
    CheckSpecs(Vec<RepoPath>),
}

impl Selection {
    /// Whether the caller has listed the documents, so that the change as a whole is not judged.
    pub fn is_explicit(&self) -> bool {
        matches!(self, Self::Only { .. } | Self::CheckSpecs(_))
    }
}

impl<'a> Change<'a> {
    pub(crate) fn touches(&self, path: &RepoPath) -> bool {
        self.paths.binary_search(path).is_ok()
    }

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

impl<'a> GateInput<'a> {
    /// Each known state of the protected branch, the base first.
    pub(crate) fn protected(&self) -> impl Iterator<Item = &'a dyn Snapshot> {
        self.change.into_iter().flat_map(Change::before).chain(self.trunk)
    }

    /// Whether this is a change of documents alone, which the policy lets land unfinished.
    pub(crate) fn is_planning(&self) -> bool {
        let is_prose = |path: &RepoPath| path.is_markdown() || self.layout.is_document(path);
        let is_plan =
            |change: &Change<'_>| !change.paths.is_empty() && change.paths.iter().all(is_prose);
        self.policy.gate.planning_merges && self.limiting_change().is_some_and(is_plan)
    }

    /// The change, where it limits what must be finished. `--all` wants everything done.
    pub(crate) fn limiting_change(&self) -> Option<&'a Change<'a>> {
        self.change.filter(|_| matches!(self.selection, Selection::InScope))
    }
}

pub fn judge(case: &GateInput<'_>) -> Result<Report, ReadError> {
    let trusted = case.trusted_policy()?;
    let case = &GateInput { policy: trusted.as_ref().unwrap_or(case.policy), ..*case };
    let mut report = ReportData::empty(case.policy);
    report.checked.files = case.change.map(|change| change.paths.len());
    let resolver = Resolver::new(case, case.head);
    let (index, scope, successors, parts);
    if case.limiting_change().is_none() && !case.selection.is_explicit() {
        // Each spec is read anyway, and that gives the index. The few that turn out to be
        // superseded are judged again.
        let mut all =
            judge_specs(case, &resolver, &Successors::default(), &case.layout.specs(case.head)?)?;
        index = all.iter().map(|(spec, _)| spec.summary.clone()).collect::<Vec<_>>();
        successors = Successors::among(&index, case.head);
        for part in &mut all {
            let path = [part.0.summary.path.clone()];
            if successors.within(&path[0]).is_some()
                && let Some(again) = judge_specs(case, &resolver, &successors, &path)?.pop()
            {
                *part = again;
            }
        }
        parts = all;
        scope = scope::find(case, &index, &mut report.findings)?;
    } else {
        index = case.head.spec_index(case.layout)?;
        successors = Successors::among(&index, case.head);
        scope = scope::find(case, &index, &mut report.findings)?;
        parts = judge_specs(case, &resolver, &successors, &Vec::from_iter(scope.specs.clone()))?;
    }
    let mut specs = Vec::with_capacity(parts.len());
    for (spec, part) in parts {
        specs.push(spec);
        report.append(part);
    }
    superseding::judge(case, &specs, (&index, &successors), &mut report)?;
    let has_open_task = judge_tasks(case, &resolver, &scope, (&specs, &successors), &mut report)?;
    let has_open_work = has_open_task || specs.iter().any(|spec| spec.was_open);
    landed::judge(case, &resolver, &index, &scope, &successors, &mut report)?;
    let inputs = TestInputs::new(case.policy, case.layout, case.head);
    let mut changed = case.unlanded().into_iter().flat_map(|change| &change.paths);
    report.changes_work = changed.any(|path| !inputs.is_document(path));
    if let Some(change) = case.change {
        if !case.selection.is_explicit() {
            ratchet::judge(case, change, &index, &successors, &mut report)?;
        }
        scripts::judge(case, change, &index, &mut report)?;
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
    report.checked.not_run = results::count_not_run(case, &report)?;
    crate::revert::excuse(case, &mut report)?;
    report.findings.extend_from_slice(case.setup_findings);
    if matches!(case.proof, Proof::Unchecked)
        && case.policy.gate.require_proof
        && !report.needs.is_empty()
    {
        report.findings.push(Finding::new(
            Code::ProofUnchecked,
            Place::file(&RepoPath::listed(accord_formats::config::CONFIG_FILE)),
            "a server has no receipts and runs no tests, so proof was not checked",
            "run `accord gate --prove` as a required CI job",
        ));
    }
    crate::spec_check::apply(case, &mut report)?;
    Ok(Report::new(report))
}

/// Each spec, with a report of its own.
fn judge_specs(
    case: &GateInput<'_>,
    resolver: &Resolver<'_>,
    successors: &Successors,
    paths: &[RepoPath],
) -> Result<Vec<(JudgedSpec, ReportData)>, ReadError> {
    let former_names = FormerNames::default();
    let parts = parallel::each(paths, |path| {
        let mut part = ReportData::empty(case.policy);
        let spec = coverage::judge(case, resolver, (successors, &former_names), path, &mut part)?;
        Ok::<_, ReadError>(spec.map(|spec| (spec, part)))
    })?;
    Ok(parts.flatten().collect())
}

/// Returns whether one of the change's own tasks is new or was open.
fn judge_tasks(
    case: &GateInput<'_>,
    resolver: &Resolver<'_>,
    scope: &Scope,
    (specs, successors): (&[JudgedSpec], &Successors),
    report: &mut ReportData,
) -> Result<bool, ReadError> {
    let judged = Judged::of(specs, successors, report);
    let tasks = Vec::from_iter(&scope.tasks);
    let parts = parallel::in_batches(&tasks, |tasks| {
        let mut has_open = false;
        let mut part = ReportData::empty(case.policy);
        for task in tasks {
            let is_own = !scope.bystanders.contains(*task);
            has_open |= tasks::judge(case, resolver, task, &judged, &mut part)? && is_own;
        }
        Ok::<_, ReadError>((has_open, part))
    })?;
    let has_open = parts.iter().any(|(has_open, _)| *has_open);
    parts.into_iter().for_each(|(_, part)| report.append(part));
    Ok(has_open)
}
