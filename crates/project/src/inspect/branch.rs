//! The verdict on the branch that is checked out, and the part of it that is about one feature.

use std::collections::HashSet;

use accord_formats::RepoPath;
use accord_formats::decision::Subject;
use accord_gate::{FileKind, Finding, Layout, Selection, SpecReport, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

use crate::judge::gate::{self, Range};
use crate::{GateResult, Project, Result};

/// What `accord gate` says in this work tree.
#[derive(Serialize, JsonSchema)]
pub struct BranchVerdict {
    /// The branch. Null if none is checked out.
    pub name: Option<String>,
    /// What it is compared with. Null if there is nothing, so that every document was judged.
    pub against: Option<String>,
    /// The verdict on the work tree.
    pub verdict: Verdict,
    /// How many problems there are, and what was checked.
    pub summary: String,
    /// Says how many tests the verdict takes on trust, if any.
    pub not_run: Option<String>,
    /// All findings, errors first.
    pub findings: Vec<Finding>,
    /// A few remarks on the tests that block nothing.
    pub for_reviewer: Vec<Finding>,
    /// The errors of the last commit, if uncommitted changes are all that mends them. Git merges
    /// only what is committed, so it would refuse.
    pub uncommitted: Vec<Finding>,
    #[serde(skip)]
    result: GateResult,
}

impl BranchVerdict {
    /// Judges the work tree, and also its last commit if the work tree passes.
    pub fn read(project: &Project) -> Result<Self> {
        let result = gate::judge(project, &Range::default(), Selection::InScope)?;
        let verdict = result.report.verdict();
        let mut uncommitted = Vec::new();
        if verdict != Verdict::Blocked && result.base.is_some() {
            let range = Range { base: None, head: Some("HEAD") };
            uncommitted =
                gate::judge(project, &range, Selection::InScope)?.report.into_data().findings;
            uncommitted.retain(Finding::is_error);
        }
        Ok(Self {
            name: project.repo.branch_named("HEAD")?.map(|branch| branch.name.clone()),
            against: result.base.and(result.against.clone()),
            verdict,
            summary: result.summary(),
            not_run: result.not_run_notice(),
            findings: result.report.findings.clone(),
            for_reviewer: result.report.for_reviewer.clone(),
            uncommitted,
            result,
        })
    }

    /// The report that the verdict comes from.
    pub fn report(&self) -> &accord_gate::Report {
        &self.result.report
    }

    /// The specs and tasks that have an error. With nothing to compare with, there is no merge.
    pub fn blockers(&self) -> Blockers<'_> {
        let findings = self.findings.iter().chain(&self.uncommitted);
        let errors = findings.filter(|it| it.is_error() && self.against.is_some());
        let paths = HashSet::from_iter(errors.map(|finding| &finding.place.path));
        let report = self.report();
        let specs = report.specs.iter().filter(|spec| paths.contains(&spec.path));
        let mut tasks = HashSet::from_iter(specs.flat_map(|it| &it.task).map(ToString::to_string));
        tasks.extend(paths.iter().filter_map(|path| task_of(&report.layout, path)));
        Blockers { paths, tasks }
    }
}

/// What keeps a branch from being merged.
#[derive(Default)]
pub struct Blockers<'a> {
    paths: HashSet<&'a RepoPath>,
    tasks: HashSet<String>,
}

impl Blockers<'_> {
    /// Whether the spec has an error.
    pub fn has_spec(&self, spec: &SpecReport) -> bool {
        self.paths.contains(&spec.path)
    }

    /// Whether the task, or one of its specs, has an error.
    pub fn has_task(&self, task: &str) -> bool {
        self.tasks.contains(&task.to_uppercase())
    }
}

/// The name, in upper case, of the task that has the file at `path`.
fn task_of(layout: &Layout, path: &RepoPath) -> Option<String> {
    let FileKind::Task(task, _) = layout.kind_of(path) else { return None };
    Some(task.name.to_uppercase())
}

/// The documents of a task or a spec.
pub(super) struct Feature {
    pub(super) task: Option<String>,
    /// The specs and their PRDs.
    pub(super) files: Vec<RepoPath>,
    /// What its decisions are about.
    pub(super) subjects: Vec<Subject>,
}

impl Feature {
    /// Those of `findings` that are in one of the documents, or in a decision on one; then the rest.
    pub(super) fn split(
        &self,
        layout: &Layout,
        findings: &[Finding],
    ) -> (Vec<Finding>, Vec<Finding>) {
        let task = self.task.as_ref().map(|name| name.to_uppercase());
        let folders = Vec::from_iter(self.subjects.iter().map(Subject::folder));
        let is_own = |path: &RepoPath| {
            self.files.contains(path)
                || (task.is_some() && task_of(layout, path) == task)
                || folders.iter().any(|folder| path.is_within(folder))
        };
        findings.iter().cloned().partition(|finding| is_own(&finding.place.path))
    }
}
