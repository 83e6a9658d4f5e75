//! The work followed from wish to criterion to scenario to test to result. Nothing is run.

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
use serde::Serialize;

use crate::judge::request::GateRequest;
use crate::workspace::lookup;
use crate::workspace::policy::read_config;
use crate::{GateResult, Project, Result};

#[derive(Serialize)]
pub struct Trace {
    /// Of the spec and its task alone.
    pub verdict: Verdict,
    pub rows: Vec<Row>,
    /// The task's wishes that lead to no criterion of this spec.
    pub unlinked: Vec<TracedWish>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub criterion: Coverage,
    pub wishes: Vec<TracedWish>,
    pub scenarios: Vec<Steps>,
    pub results: Vec<TracedTest>,
}

#[derive(Serialize)]
pub struct TracedWish {
    pub id: WishId,
    pub title: String,
    pub wish: Option<String>,
    pub criterion: Option<String>,
    pub status: WishStatus,
    pub links: Vec<CriterionId>,
}

#[derive(Serialize)]
pub struct Steps {
    pub title: String,
    pub steps: Vec<String>,
}

/// A cited test or check, and what its receipt says.
#[derive(Serialize)]
pub struct TracedTest {
    pub target: String,
    /// `None` if it has not run on this content.
    pub outcome: Option<Outcome>,
    /// The file that has changed since it last ran.
    pub stale: Option<RepoPath>,
    pub output: String,
}

impl From<&Wish> for TracedWish {
    fn from(wish: &Wish) -> Self {
        let Wish { id, title, wish, criterion, status, links, .. } = wish.clone();
        Self { id, title, wish, criterion, status, links }
    }
}

impl From<&Scenario> for Steps {
    fn from(scenario: &Scenario) -> Self {
        let steps = scenario.background.iter().chain(&scenario.steps).cloned().collect();
        Self { title: scenario.title.clone(), steps }
    }
}

/// What leads up to the criteria of a judgement, which its report does not say.
#[derive(Default)]
pub struct Origins {
    /// By their task's name in upper case.
    wishes: BTreeMap<String, Vec<TracedWish>>,
    scenarios: BTreeMap<(Slug, CriterionId), Vec<Steps>>,
}

impl Origins {
    /// Reads the documents that were judged, which need not be those of the work tree.
    pub fn of(project: &Project, judgement: &GateResult) -> Result<Self> {
        let files: Box<dyn Snapshot> = match judgement.head {
            Some(commit) => Box::new(Files::of_commit(&project.repo, commit)?),
            None => Box::new(Disk(project.top()?.to_owned())),
        };
        let files = &*files;
        let report = &judgement.report;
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
        for task in Layout::new([report.policy.paths.clone(), proposed.paths]).tasks(files)? {
            if let Some(wishes) = origins.wishes.get_mut(&task.name.to_uppercase())
                && let Some(file) =
                    Document::<Expectations>::read(files, &task.file(TaskFile::Expectations))?
            {
                wishes.extend(file.parsed.wishes.iter().map(TracedWish::from));
            }
        }
        Ok(origins)
    }

    pub fn wishes(&self, task: &str) -> &[TracedWish] {
        self.wishes.get(&task.to_uppercase()).map_or(&[], Vec::as_slice)
    }

    pub fn scenarios(&self, spec: &Slug, id: CriterionId) -> &[Steps] {
        self.scenarios.get(&(spec.clone(), id)).map_or(&[], Vec::as_slice)
    }
}

pub fn of_spec(project: &Project, name: &str) -> Result<Trace> {
    let (disk, _, layout) = project.on_disk()?;
    let path = lookup::find_spec(&layout, &disk, name)?;
    let spec = Document::<Spec>::read(&disk, &path)?.map(|it| it.parsed).unwrap_or_default();
    let task = spec.task.as_ref().map(|id| layout.find_task(&disk, id)).transpose()?.flatten();
    let file = task.as_ref().map(|task| task.file(TaskFile::Expectations));
    let file = file.map(|path| Document::<Expectations>::read(&disk, &path)).transpose()?;
    let wishes = file.flatten().map(|file| file.parsed.wishes).unwrap_or_default();

    let selection = Selection::Only { specs: vec![path], tasks: task.into_iter().collect() };
    let hearing = GateRequest::for_status(project)?.selecting(selection);
    hearing.with_input(|case| {
        let report = accord_gate::judge(case)?;
        let verdict = report.verdict();
        let report = report.into_data();
        let mut rows = Vec::new();
        for criterion in report.acceptance_coverage {
            let own = criterion.id;
            let is_own =
                |need: &&RequiredTest| matches!(need.owner, CitedBy::Criterion { id, .. } if id == own);
            let needs = report.needs.iter().filter(is_own);
            let linked = wishes.iter().filter(|wish| wish.links.contains(&own));
            rows.push(Row {
                criterion,
                wishes: linked.map(TracedWish::from).collect(),
                scenarios: spec.scenarios_of(own).map(Steps::from).collect(),
                results: needs.map(|need| tried(case, need)).collect::<Result<_>>()?,
            });
        }
        let is_unlinked = |wish: &&Wish| wish.links.iter().all(|id| spec.criterion(*id).is_none());
        let unlinked = wishes.iter().filter(is_unlinked).map(TracedWish::from).collect();
        Ok(Trace { verdict, rows, unlinked, findings: report.findings })
    })
}

fn tried(case: &GateInput<'_>, need: &RequiredTest) -> Result<TracedTest> {
    let trial = match case.proof {
        Proof::Receipts(trials) | Proof::Fresh(trials) => trials.trial(need)?,
        Proof::Unchecked => Err(NotRun::Never),
    };
    let (outcome, stale, output) = match trial {
        Ok(trial) => (Some(trial.outcome), None, trial.output),
        Err(NotRun::Stale(path)) => (None, Some(path), String::new()),
        Err(NotRun::Never) => (None, None, String::new()),
    };
    Ok(TracedTest { target: need.target.to_string(), outcome, stale, output })
}
