//! What was asked for, from wish to criterion to scenario to test to result.

use std::collections::{BTreeMap, HashMap};

use accord_formats::expectations::WishStatus;
use accord_formats::{CriterionId, RepoPath, Slug, WishId};
use accord_gate::{
    CitedBy, Code, Coverage, FindingSubject, Outcome, Report, SpecReport, Target, TaskReport,
    TestRun, WishReport,
};
use accord_project::inspect::trace::{Origins, Steps};
use serde::Serialize;

use super::text::line;

#[derive(Serialize)]
pub(super) struct Group {
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) title: Option<String>,
    pub(super) tally: String,
    pub(super) rows: Vec<Row>,
}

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
    /// A wish has none.
    pub(super) scenarios: Vec<Steps>,
    pub(super) status: String,
    pub(super) evidence: Vec<String>,
    /// What came of each thing that was run for it.
    pub(super) outcomes: Vec<String>,
    pub(super) mark: Mark,
}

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
    trials: &BTreeMap<Target, TestRun>,
) -> Vec<Group> {
    let mut matrix = Matrix {
        origins,
        trials,
        criteria: HashMap::new(),
        refusals: HashMap::new(),
        cited: HashMap::new(),
    };
    for row in &report.acceptance_coverage {
        matrix.criteria.entry(&row.spec).or_default().push(row);
    }
    for found in report
        .findings
        .iter()
        .filter(|found| found.is_error() && found.code == Code::IncompleteScope)
    {
        if let FindingSubject::Criterion(id) = found.subject {
            matrix.refusals.entry(&found.place.path).or_default().push(id);
        }
    }
    for need in &report.needs {
        let citer = match &need.owner {
            CitedBy::Criterion { spec, id, .. } => Citer::Criterion(spec, *id),
            CitedBy::Wish { task, id } => Citer::Wish(task, id),
        };
        matrix.cited.entry(citer).or_default().push(&need.target);
    }
    let specs = report.specs.iter().map(|spec| matrix.of_spec(spec));
    specs.chain(report.expectations.iter().map(|task| matrix.of_task(task))).collect()
}

/// The report's lists by what they are about, since `--all` may give thousands of rows.
struct Matrix<'a> {
    origins: &'a Origins,
    trials: &'a BTreeMap<Target, TestRun>,
    criteria: HashMap<&'a Slug, Vec<&'a Coverage>>,
    /// The IDs of the criteria that the change had to cover, and did not.
    refusals: HashMap<&'a RepoPath, Vec<CriterionId>>,
    cited: HashMap<Citer<'a>, Vec<&'a Target>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Citer<'a> {
    Criterion(&'a RepoPath, CriterionId),
    Wish(&'a str, &'a WishId),
}

impl<'a> Matrix<'a> {
    fn of_spec(&self, spec: &'a SpecReport) -> Group {
        let criteria = self.criteria.get(&spec.spec).into_iter().flatten();
        Group {
            kind: Kind::Spec,
            name: line(&spec.spec),
            title: spec.title.as_ref().map(line),
            tally: format!("{} of {} covered", spec.covered, spec.criteria),
            rows: criteria.map(|row| self.of_criterion(spec, row)).collect(),
        }
    }

    fn of_criterion(&self, spec: &'a SpecReport, row: &Coverage) -> Row {
        let id = row.id.to_string();
        let is_refused = self.refusals.get(&spec.path).is_some_and(|ids| ids.contains(&row.id));
        let wishes = spec.task.iter().flat_map(|task| self.origins.wishes(task.as_str()));
        let cleaned = |Steps { title, steps }: &Steps| Steps {
            title: line(if title.is_empty() { &id } else { title }),
            steps: steps.iter().map(line).collect(),
        };
        let trials = self.trials_of(self.targets(&Citer::Criterion(&spec.path, row.id)));
        Row {
            text: line(&row.requirement),
            links: wishes.filter(|it| it.links.contains(&row.id)).map(|it| line(&it.id)).collect(),
            scenarios: self.origins.scenarios(&spec.spec, row.id).iter().map(cleaned).collect(),
            status: match (&row.superseded_by, row.status) {
                (Some(successor), _) => line(format_args!("superseded by {successor}")),
                (None, status) => status.map_or_else(|| "unknown".into(), |it| it.to_string()),
            },
            evidence: row.evidence.iter().map(line).collect(),
            outcomes: trials.iter().map(|trial| trial.outcome.to_string()).collect(),
            mark: Mark::of(is_refused, !row.is_open()),
            id,
        }
    }

    fn of_task(&self, task: &'a TaskReport) -> Group {
        Group {
            kind: Kind::Task,
            name: line(&task.task),
            title: task.title.as_ref().map(line),
            tally: task.verdict.to_string(),
            rows: task.wishes.iter().map(|wish| self.of_wish(task, wish)).collect(),
        }
    }

    fn of_wish(&self, task: &'a TaskReport, wish: &'a WishReport) -> Row {
        let wanted = self.origins.wishes(&task.task).iter().find(|it| it.id == wish.id);
        let targets = self.targets(&Citer::Wish(&task.task, &wish.id));
        let trials = self.trials_of(targets);
        let has_failed = trials.iter().any(|trial| trial.outcome != Outcome::Passed);
        let is_open = has_failed || wish.status == WishStatus::Pending || wish.status.is_failing();
        Row {
            id: line(&wish.id),
            text: wanted.map(|it| line(&it.title)).unwrap_or_default(),
            links: wanted.iter().flat_map(|it| &it.links).map(line).collect(),
            scenarios: Vec::new(),
            status: wish.status.to_string(),
            evidence: targets.iter().map(line).collect(),
            outcomes: trials.iter().map(|trial| trial.outcome.to_string()).collect(),
            mark: Mark::of(task.focus.contains(&wish.id) || has_failed && task.refused, !is_open),
        }
    }

    fn targets(&self, citer: &Citer<'a>) -> &[&'a Target] {
        self.cited.get(citer).map_or(&[], Vec::as_slice)
    }

    fn trials_of(&self, targets: &[&Target]) -> Vec<&TestRun> {
        targets.iter().filter_map(|target| self.trials.get(*target)).collect()
    }
}

impl Mark {
    fn of(is_refused: bool, is_done: bool) -> Self {
        match (is_refused, is_done) {
            (true, _) => Self::Failing,
            (false, true) => Self::Done,
            (false, false) => Self::Open,
        }
    }
}
