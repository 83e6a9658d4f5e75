//! Follows the work from wish to criterion to scenario to test to result, without running anything.

mod evidence;
mod origins;
mod wanted;

use accord_formats::contract::waiver_digest;
use accord_formats::decision::Subject;
use accord_formats::expectations::Expectations;
use accord_formats::spec::Spec;
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, TaskId};
use accord_gate::{
    CitedBy, Coverage, Document, Finding, FindingSubject, GateInput, ReportData, Selection,
    Snapshot, SpecReport, TaskRef, TaskReport, Verdict,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::branch::{BranchVerdict, Feature};
use crate::judge::request::GateRequest;
use crate::workspace::lookup;
use crate::{Project, Result};
pub use evidence::{TracedTest, TriedVersions};
pub use origins::Origins;
pub use wanted::{TracedScenario, TracedWish};

/// A spec or a task, followed from its wishes to its test results.
#[derive(Serialize, JsonSchema)]
pub struct Trace {
    /// The verdict on the whole branch.
    pub verdict: Verdict,
    /// Whether the branch's verdict depends on all of this work being finished.
    pub in_change: bool,
    /// A row for each criterion.
    pub rows: Vec<TraceRow>,
    /// The task's wishes.
    pub wishes: Vec<TracedWish>,
    /// Those of them that lead to none of the criteria.
    pub unlinked: Vec<TracedWish>,
    /// The branch's findings on these documents.
    pub findings: Vec<Finding>,
    /// The branch's other findings.
    pub elsewhere: Vec<Finding>,
    /// If the work is no part of the change: what the gate would say if it were.
    pub left_to_do: Vec<Finding>,
    /// A few remarks on its tests that block nothing.
    pub for_reviewer: Vec<Finding>,
    /// The specs.
    #[serde(skip)]
    pub specs: Vec<SpecReport>,
    /// The task.
    #[serde(skip)]
    pub task: Option<TaskReport>,
}

/// A criterion, with what leads to it and what proves it.
#[derive(Serialize, JsonSchema)]
pub struct TraceRow {
    /// The criterion, and whether it is covered.
    #[serde(flatten)]
    pub criterion: Coverage,
    /// The wishes that link to it.
    pub wishes: Vec<TracedWish>,
    /// Its scenarios.
    pub scenarios: Vec<TracedScenario>,
    /// The tests and checks that it cites.
    pub results: Vec<TracedTest>,
    /// What the gate has against it, without what only follows from another finding.
    pub findings: Vec<Finding>,
}

/// Traces the spec `name` in the work tree.
pub fn trace_spec(project: &Project, name: &str, branch: &BranchVerdict) -> Result<Trace> {
    let (disk, _, layout) = project.on_disk()?;
    let spec = lookup::open_spec(&layout, &disk, name)?;
    let task = spec.parsed.task.as_ref().map(|id| layout.find_task(&disk, id));
    trace(project, vec![spec.path], task.transpose()?.flatten(), branch)
}

/// Traces the task `id` and all its specs in the work tree.
pub fn trace_task(project: &Project, id: &TaskId, branch: &BranchVerdict) -> Result<Trace> {
    let (disk, _, layout) = project.on_disk()?;
    let task = lookup::find_task(&layout, &disk, id)?;
    let specs = disk.spec_index(&layout)?.into_iter().filter(|spec| spec.belongs_to(&task));
    let paths = specs.map(|spec| spec.path).collect();
    trace(project, paths, Some(task), branch)
}

fn trace(
    project: &Project,
    mut paths: Vec<RepoPath>,
    task: Option<TaskRef>,
    branch: &BranchVerdict,
) -> Result<Trace> {
    // The report has the specs in this order.
    paths.sort();
    let selection = Selection::Only { specs: paths.clone(), tasks: Vec::from_iter(task.clone()) };
    GateRequest::for_status(project)?.selecting(selection).judge_and(|input, report| {
        let mut report = report.into_data();
        let mut specs = Vec::new();
        for path in &paths {
            specs.extend(Document::<Spec>::read(input.head, path)?);
        }
        let feature = feature_of(&specs, task.as_ref());
        let whole = branch.report();
        let in_change = whole.specs.iter().any(|spec| paths.contains(&spec.path))
            || whole.expectations.iter().any(|it| feature.task.as_ref() == Some(&it.task));
        let (findings, elsewhere) = feature.split(input.layout, &branch.findings);
        let (mut left_to_do, _) = feature.split(input.layout, &report.findings);
        let is_told = |own: &Finding| findings.iter().any(|it| it.message == own.message);
        left_to_do.retain(|own| !in_change && !is_landed_approval(own, &report) && !is_told(own));

        let wishes = trace_wishes(input, &report, task.as_ref())?;
        let mut rows = Vec::new();
        let mut judged = std::mem::take(&mut report.acceptance_coverage).into_iter();
        for spec in &specs {
            for (written, mut criterion) in spec.parsed.criteria.iter().zip(&mut judged) {
                let id = written.id;
                let is_about = |finding: &&Finding| {
                    !finding.follows
                        && finding.place.path == spec.path
                        && finding.subject == FindingSubject::Criterion(id)
                };
                let in_branch = whole.acceptance_coverage.iter();
                criterion.covered &= in_branch
                    .filter(|it| (&it.spec, it.id) == (&criterion.spec, id))
                    .all(|it| it.covered);
                let digest = waiver_digest(written);
                let cited = report
                    .required_tests
                    .iter()
                    .filter(|it| it.cited_by.is_criterion(&spec.path, id));
                rows.push(TraceRow {
                    criterion,
                    wishes: wishes
                        .iter()
                        .filter(|wish| wish.links.contains(&id))
                        .cloned()
                        .collect(),
                    scenarios: spec.parsed.scenarios_of(id).map(TracedScenario::from).collect(),
                    results: cited
                        .map(|it| TracedTest::read(input, it, Some(&digest)))
                        .collect::<Result<_>>()?,
                    findings: findings
                        .iter()
                        .chain(&left_to_do)
                        .filter(is_about)
                        .cloned()
                        .collect(),
                });
            }
        }
        let is_unlinked =
            |wish: &&TracedWish| rows.iter().all(|row| !wish.links.contains(&row.criterion.id));
        Ok(Trace {
            verdict: branch.verdict,
            in_change,
            unlinked: wishes.iter().filter(is_unlinked).cloned().collect(),
            rows,
            wishes,
            findings,
            elsewhere,
            left_to_do,
            for_reviewer: feature.split(input.layout, &branch.for_reviewer).0,
            specs: report.specs,
            task: report.expectations.pop(),
        })
    })
}

/// Whether the finding only says that a spec was merged before approvals were required.
fn is_landed_approval(finding: &Finding, report: &ReportData) -> bool {
    finding.code == accord_gate::Code::ApprovalMissing
        && report.specs.iter().any(|it| it.path == finding.place.path && it.landed && !it.is_open())
}

fn feature_of(specs: &[Document<Spec>], task: Option<&TaskRef>) -> Feature {
    let prds = specs.iter().filter_map(|spec| spec.parsed.prd.clone());
    let id = task.and_then(|task| task.name.parse().ok());
    Feature {
        task: task.map(|task| task.name.clone()),
        files: specs.iter().map(|spec| spec.path.clone()).chain(prds).collect(),
        subjects: specs.iter().map(Document::subject).chain(id.map(Subject::Task)).collect(),
    }
}

fn trace_wishes(
    input: &GateInput<'_>,
    report: &ReportData,
    task: Option<&TaskRef>,
) -> Result<Vec<TracedWish>> {
    let path = task.map(|task| task.file(TaskFile::Expectations));
    let file = path.map(|path| Document::<Expectations>::read(input.head, &path)).transpose()?;
    let wishes = file.flatten().map(|file| file.parsed.wishes).unwrap_or_default();
    let traced = wishes.iter().map(|wish| {
        let cited = report.required_tests.iter();
        let cited =
            cited.filter(|it| matches!(&it.cited_by, CitedBy::Wish { id, .. } if *id == wish.id));
        let results = cited.map(|it| TracedTest::read(input, it, None)).collect::<Result<_>>()?;
        Ok(TracedWish { results, ..wish.into() })
    });
    traced.collect()
}
