//! The traceability matrix: from wish to criterion to scenario to test to result.

use std::collections::{BTreeMap, HashMap, HashSet};

use accord_formats::expectations::WishStatus;
use accord_formats::{CriterionId, RepoPath, Slug, WishId};
use accord_gate::{
    CitedBy, Code, Coverage, FindingSubject, Outcome, Report, SpecReport, Target, TaskReport,
    TestRun, WishReport,
};
use accord_project::inspect::trace::{Origins, TracedScenario};
use serde::Serialize;

use crate::render::escape::sanitize_cell;

/// One table of the matrix: a spec with its criteria, or a task with its wishes.
#[derive(Serialize)]
pub(super) struct Group {
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) title: Option<String>,
    /// How many criteria are covered, or the verdict on the wishes.
    pub(super) tally: String,
    pub(super) rows: Vec<Row>,
}

/// What a group is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) enum Kind {
    Spec,
    Task,
}

/// A spec's criterion, or a task's wish.
#[derive(Serialize)]
pub(super) struct Row {
    pub(super) id: String,
    /// The requirement, or the wish's title.
    pub(super) text: String,
    /// The wishes that lead to a criterion, or the criteria that a wish leads to.
    pub(super) links: Vec<String>,
    /// The criterion's scenarios. A wish has none.
    pub(super) scenarios: Vec<TracedScenario>,
    pub(super) status: String,
    pub(super) evidence: Vec<String>,
    /// The outcome of each test or check that was run for it.
    pub(super) outcomes: Vec<String>,
    pub(super) mark: Mark,
}

/// A row's result.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mark {
    Done,
    /// Unfinished, and no reason to refuse this change.
    Open,
    Failing,
}

/// Each spec with its criteria, then each task with its wishes.
pub(super) fn groups(
    report: &Report,
    origins: &Origins,
    test_runs: &BTreeMap<Target, TestRun>,
) -> Vec<Group> {
    let mut matrix = Matrix {
        origins,
        test_runs,
        criteria: HashMap::new(),
        refused: HashSet::new(),
        cited: HashMap::new(),
    };
    for row in &report.acceptance_coverage {
        matrix.criteria.entry(&row.spec).or_default().push(row);
    }
    for finding in &report.findings {
        if let FindingSubject::Criterion(id) = finding.subject
            && finding.is_error()
            && finding.code == Code::IncompleteScope
        {
            matrix.refused.insert((&finding.place.path, id));
        }
    }
    for required in &report.required_tests {
        let citer = match &required.cited_by {
            CitedBy::Criterion { spec, id, .. } => Citer::Criterion(spec, *id),
            CitedBy::Wish { task, id } => Citer::Wish(task, id),
        };
        matrix.cited.entry(citer).or_default().push(&required.target);
    }
    let specs = report.specs.iter().map(|spec| matrix.spec_group(spec));
    specs.chain(report.expectations.iter().map(|task| matrix.task_group(task))).collect()
}

/// The report's lists, indexed by what they are about, since `--all` may give thousands of rows.
struct Matrix<'a> {
    origins: &'a Origins,
    test_runs: &'a BTreeMap<Target, TestRun>,
    criteria: HashMap<&'a Slug, Vec<&'a Coverage>>,
    /// The criteria that the change had to cover, and did not.
    refused: HashSet<(&'a RepoPath, CriterionId)>,
    cited: HashMap<Citer<'a>, Vec<&'a Target>>,
}

/// The criterion or wish that cites a test.
#[derive(PartialEq, Eq, Hash)]
enum Citer<'a> {
    Criterion(&'a RepoPath, CriterionId),
    Wish(&'a str, &'a WishId),
}

impl<'a> Matrix<'a> {
    fn spec_group(&self, spec: &'a SpecReport) -> Group {
        let criteria = self.criteria.get(&spec.spec).into_iter().flatten();
        Group {
            kind: Kind::Spec,
            name: sanitize_cell(&spec.spec),
            title: spec.title.as_ref().map(sanitize_cell),
            tally: format!("{} of {} covered", spec.covered, spec.criteria),
            rows: criteria.map(|row| self.criterion_row(spec, row)).collect(),
        }
    }

    fn criterion_row(&self, spec: &'a SpecReport, row: &Coverage) -> Row {
        let id = row.id.to_string();
        let is_refused = self.refused.contains(&(&spec.path, row.id));
        let wishes = spec.task.iter().flat_map(|task| self.origins.wishes(task.as_str()));
        let cleaned = |TracedScenario { title, steps, guard }: &TracedScenario| TracedScenario {
            guard: *guard,
            title: sanitize_cell(if title.is_empty() { &id } else { title }),
            steps: steps.iter().map(sanitize_cell).collect(),
        };
        let test_runs = self.test_runs_of(self.targets(&Citer::Criterion(&spec.path, row.id)));
        Row {
            text: sanitize_cell(&row.requirement),
            links: wishes
                .filter(|it| it.links.contains(&row.id))
                .map(|it| sanitize_cell(&it.terms.id))
                .collect(),
            scenarios: self.origins.scenarios(&spec.spec, row.id).iter().map(cleaned).collect(),
            status: match (&row.superseded_by, row.status) {
                (Some(successor), _) => sanitize_cell(format_args!("superseded by {successor}")),
                (None, status) => status.map_or_else(|| "unknown".into(), |it| it.to_string()),
            },
            evidence: row.evidence.iter().map(sanitize_cell).collect(),
            outcomes: test_runs.iter().map(|test_run| test_run.outcome.to_string()).collect(),
            mark: Mark::new(is_refused, !row.is_open()),
            id,
        }
    }

    fn task_group(&self, task: &'a TaskReport) -> Group {
        Group {
            kind: Kind::Task,
            name: sanitize_cell(&task.task),
            title: task.title.as_ref().map(sanitize_cell),
            tally: task.verdict.to_string(),
            rows: task.wishes.iter().map(|wish| self.wish_row(task, wish)).collect(),
        }
    }

    fn wish_row(&self, task: &'a TaskReport, wish: &'a WishReport) -> Row {
        let wanted = self.origins.wishes(&task.task).iter().find(|it| it.terms.id == wish.id);
        let targets = self.targets(&Citer::Wish(&task.task, &wish.id));
        let test_runs = self.test_runs_of(targets);
        let has_failed = test_runs.iter().any(|test_run| test_run.outcome != Outcome::Passed);
        let is_open = has_failed || wish.status == WishStatus::Pending || wish.status.is_failing();
        Row {
            id: sanitize_cell(&wish.id),
            text: wanted.map(|it| sanitize_cell(&it.terms.title)).unwrap_or_default(),
            links: wanted.iter().flat_map(|it| &it.links).map(sanitize_cell).collect(),
            scenarios: Vec::new(),
            status: wish.status.to_string(),
            evidence: targets.iter().map(sanitize_cell).collect(),
            outcomes: test_runs.iter().map(|test_run| test_run.outcome.to_string()).collect(),
            mark: Mark::new(task.focus.contains(&wish.id) || has_failed && task.refused, !is_open),
        }
    }

    fn targets(&self, citer: &Citer<'a>) -> &[&'a Target] {
        self.cited.get(citer).map_or(&[], Vec::as_slice)
    }

    fn test_runs_of(&self, targets: &[&Target]) -> Vec<&TestRun> {
        targets.iter().filter_map(|target| self.test_runs.get(*target)).collect()
    }
}

impl Mark {
    fn new(is_refused: bool, is_done: bool) -> Self {
        match (is_refused, is_done) {
            (true, _) => Self::Failing,
            (false, true) => Self::Done,
            (false, false) => Self::Open,
        }
    }
}
