//! Follows the work from wish to criterion to scenario to test to result, without running anything.

use std::collections::BTreeMap;

use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::spec::{Scenario, Spec};
use accord_formats::task::TaskFile;
use accord_formats::{CriterionId, RepoPath, Slug, WishId};
use accord_gate::{
    CitedBy, Coverage, Document, Finding, GateInput, Layout, NotRun, Outcome, Proof, RequiredTest,
    Selection, Snapshot, Verdict,
};
use accord_git::{Disk, Files};
use schemars::JsonSchema;
use serde::Serialize;

use crate::judge::request::GateRequest;
use crate::workspace::lookup;
use crate::workspace::policy::read_config;
use crate::{GateResult, Project, Result};

/// One spec, followed from its wishes to its test results.
#[derive(Serialize, JsonSchema)]
pub struct Trace {
    /// The gate's verdict on this spec and its task alone.
    pub verdict: Verdict,
    /// A row for each criterion.
    pub rows: Vec<TraceRow>,
    /// The task's wishes that lead to no criterion of this spec.
    pub unlinked: Vec<TracedWish>,
    /// What the gate has against the spec and its task.
    pub findings: Vec<Finding>,
    /// A few remarks on its tests that block nothing.
    pub for_reviewer: Vec<Finding>,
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
}

/// A wish, without its proof and its history.
#[derive(Serialize, JsonSchema)]
pub struct TracedWish {
    /// Its ID.
    pub id: WishId,
    /// Its heading.
    pub title: String,
    /// What is wanted, in the words of the person who asked.
    pub wish: Option<String>,
    /// How to tell that it is met.
    pub criterion: Option<String>,
    /// Its recorded status.
    pub status: WishStatus,
    /// The criteria that deliver it.
    pub links: Vec<CriterionId>,
}

/// A scenario.
#[derive(Serialize, JsonSchema)]
pub struct TracedScenario {
    /// Its name, which may be empty.
    pub title: String,
    /// The steps of its background, then its own.
    pub steps: Vec<String>,
}

/// A cited test or check, and its recorded result.
#[derive(Serialize, JsonSchema)]
pub struct TracedTest {
    /// `PATH::TEST` or `check:NAME`.
    pub target: String,
    /// Null if it has not run on this content.
    pub outcome: Option<Outcome>,
    /// The file that has changed since it last ran.
    pub stale: Option<RepoPath>,
    /// The end of what it printed.
    pub output: String,
}

impl From<&Wish> for TracedWish {
    fn from(wish: &Wish) -> Self {
        let Wish { id, title, wish, criterion, status, links, .. } = wish.clone();
        Self { id, title, wish, criterion, status, links }
    }
}

impl From<&Scenario> for TracedScenario {
    fn from(scenario: &Scenario) -> Self {
        let steps = scenario.background.iter().chain(&scenario.steps).cloned().collect();
        Self { title: scenario.title.clone(), steps }
    }
}

/// The wishes and scenarios behind the criteria of a gate's report, which the report leaves out.
#[derive(Default)]
pub struct Origins {
    /// By their task's name in upper case.
    wishes: BTreeMap<String, Vec<TracedWish>>,
    scenarios: BTreeMap<(Slug, CriterionId), Vec<TracedScenario>>,
}

impl Origins {
    /// Reads the documents that were judged, which need not be those of the work tree.
    pub fn read(project: &Project, result: &GateResult) -> Result<Self> {
        let files: Box<dyn Snapshot> = match result.head {
            Some(commit) => Box::new(Files::of_commit(&project.repo, commit)?),
            None => Box::new(Disk(project.top()?.to_owned())),
        };
        let files = &*files;
        let report = &result.report;
        let mut origins = Self::default();
        for spec in &report.specs {
            let document = Document::<Spec>::read(files, &spec.path)?;
            for scenario in document.iter().flat_map(|document| &document.parsed.scenarios) {
                for id in &scenario.criteria {
                    let own = origins.scenarios.entry((spec.spec.clone(), *id)).or_default();
                    own.push(scenario.into());
                }
            }
        }
        let names = report.expectations.iter().map(|task| task.task.to_uppercase());
        origins.wishes = names.map(|name| (name, Vec::new())).collect();
        let proposed = read_config(files)?.unwrap_or_default();
        let layout = Layout::new([report.policy.paths.clone(), proposed.paths]);
        for task in files.tasks(&layout)?.iter().cloned() {
            if let Some(wishes) = origins.wishes.get_mut(&task.name.to_uppercase())
                && let Some(file) =
                    Document::<Expectations>::read(files, &task.file(TaskFile::Expectations))?
            {
                wishes.extend(file.parsed.wishes.iter().map(TracedWish::from));
            }
        }
        Ok(origins)
    }

    /// The wishes of a task that was judged.
    pub fn wishes(&self, task: &str) -> &[TracedWish] {
        self.wishes.get(&task.to_uppercase()).map_or(&[], Vec::as_slice)
    }

    /// The scenarios of a criterion that was judged.
    pub fn scenarios(&self, spec: &Slug, id: CriterionId) -> &[TracedScenario] {
        self.scenarios.get(&(spec.clone(), id)).map_or(&[], Vec::as_slice)
    }
}

/// Traces the spec `name` in the work tree.
pub fn trace_spec(project: &Project, name: &str) -> Result<Trace> {
    let (disk, _, layout) = project.on_disk()?;
    let path = lookup::find_spec(&layout, &disk, name)?;
    let spec = Document::<Spec>::read(&disk, &path)?.map(|it| it.parsed).unwrap_or_default();
    let task = spec.task.as_ref().map(|id| layout.find_task(&disk, id)).transpose()?.flatten();
    let file = task.as_ref().map(|task| task.file(TaskFile::Expectations));
    let file = file.map(|path| Document::<Expectations>::read(&disk, &path)).transpose()?;
    let wishes = file.flatten().map(|file| file.parsed.wishes).unwrap_or_default();

    let selection = Selection::Only { specs: vec![path], tasks: task.into_iter().collect() };
    let request = GateRequest::for_status(project)?.selecting(selection);
    request.judge_and(|input, report| {
        let verdict = report.verdict();
        let report = report.into_data();
        let mut rows = Vec::new();
        for criterion in report.acceptance_coverage {
            let own = criterion.id;
            let is_own =
                |required: &&RequiredTest| matches!(required.cited_by, CitedBy::Criterion { id, .. } if id == own);
            let required_tests = report.required_tests.iter().filter(is_own);
            let linked = wishes.iter().filter(|wish| wish.links.contains(&own));
            rows.push(TraceRow {
                criterion,
                wishes: linked.map(TracedWish::from).collect(),
                scenarios: spec.scenarios_of(own).map(TracedScenario::from).collect(),
                results: required_tests.map(|required| trace_test(input, required)).collect::<Result<_>>()?,
            });
        }
        let is_unlinked = |wish: &&Wish| wish.links.iter().all(|id| spec.criterion(*id).is_none());
        let unlinked = wishes.iter().filter(is_unlinked).map(TracedWish::from).collect();
        Ok(Trace { verdict, rows, unlinked, findings: report.findings, for_reviewer: report.for_reviewer })
    })
}

fn trace_test(input: &GateInput<'_>, required: &RequiredTest) -> Result<TracedTest> {
    let run = match input.proof {
        Proof::Receipts(runs) | Proof::Fresh(runs) => runs.result_of(required)?,
        Proof::Unchecked => Err(NotRun::Never),
    };
    let (outcome, stale, output) = match run {
        Ok(run) => (Some(run.outcome), None, run.output),
        Err(NotRun::Stale(path)) => (None, Some(path), String::new()),
        Err(NotRun::Never) => (None, None, String::new()),
    };
    Ok(TracedTest { target: required.target.to_string(), outcome, stale, output })
}
