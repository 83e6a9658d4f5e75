//! `prove`: run what the work cites, and keep the results.

mod content;
pub mod fresh;
pub(crate) mod landings;
mod receipt;
mod receipts;
mod red;
mod scratch;
mod statuses;
mod store;
mod wishes;

use std::collections::BTreeSet;
use std::path::Path;

use accord_formats::config::{Config, Strictness};
use accord_formats::{RepoPath, TaskId};
use accord_gate::{Layout, Outcome, Report, Selection, Snapshot, Target, parallel};
use accord_prove::{Job, Trials};

pub(crate) use content::Binding;
use receipt::{Receipt, Run};
pub(crate) use receipts::Receipts;
pub use statuses::StatusChange;
pub use wishes::ProvenWish;

use crate::{Project, Result, gate, spec};

pub struct Request<'a> {
    /// A spec or a task. With none, what the change touches or names.
    pub name: Option<&'a str>,
    pub all: bool,
    /// Also run the tests of new criteria against the code at `base_sha`.
    pub red: bool,
    /// A report to read instead of running `proof.command`.
    pub junit: Option<&'a Path>,
    pub progress: &'a dyn Fn(&str),
}

pub struct Proved {
    /// The work as it was judged before the run.
    pub report: Report,
    pub trials: Trials,
    pub changes: Vec<StatusChange>,
    pub wishes: Vec<ProvenWish>,
    /// A file that was edited during the run, which voids the results.
    pub edited: Option<RepoPath>,
}

impl Proved {
    /// What could not be run, or has no result to wait for.
    pub fn flaws(&self) -> Vec<String> {
        let malformed = self.report.specs.iter().filter(|spec| spec.malformed).map(|spec| {
            format!("{} is malformed; `accord spec check {}` says how", spec.path, spec.spec)
        });
        let rows = (self.report.acceptance_coverage.iter())
            .filter_map(|row| Some(format!("{} {} {}", row.spec, row.id, row.flaw.as_ref()?)));
        malformed.chain(rows).collect()
    }

    pub fn has_never_red(&self) -> bool {
        self.trials.values().any(|trial| trial.passed_before == Some(true))
    }

    pub fn has_passed(&self) -> bool {
        (!self.trials.is_empty() || !self.wishes.is_empty())
            && self.wishes.iter().all(|wish| !wish.status.is_failing())
            && self.trials.values().all(|trial| trial.outcome == Outcome::Passed)
            && !(self.report.policy.proof.red == Strictness::Block && self.has_never_red())
            && self.edited.is_none()
            && self.flaws().is_empty()
    }
}

pub fn prove(project: &Project, request: &Request<'_>) -> Result<Proved> {
    prove_those(project, request, &|_, _| true)
}

/// Runs only what `is_wanted` under the policy. A row that cites anything else keeps its status.
pub fn prove_those(
    project: &Project,
    request: &Request<'_>,
    is_wanted: &dyn Fn(&Target, &Config) -> bool,
) -> Result<Proved> {
    let (repo, root) = (&project.repo, project.top()?);
    let selection = match request.name {
        Some(name) => named(project, name)?,
        None if request.all => Selection::All,
        None => Selection::InScope,
    };
    let hear = || -> Result<_> {
        let hearing = gate::hearing(project, &gate::Range::default(), selection.clone())?;
        Ok((hearing.head.clone(), hearing.judge(repo)?))
    };
    let (heard, before) = parallel::both(hear, || repo.write_work_tree());
    let (before, (head, judgement)) = (before?, heard?);
    let (report, policy) = (&judgement.report, &judgement.report.policy);
    let targets: BTreeSet<&Target> = report.needs.iter().map(|need| &need.target).collect();
    let targets: Vec<Target> =
        targets.into_iter().filter(|target| is_wanted(target, policy)).cloned().collect();

    let junit = request.junit.map(|typed| project.folder.join(typed));
    let job =
        Job { root, policy, junit: junit.as_deref(), target_dir: None, progress: request.progress };
    let mut trials = accord_prove::run(&job, &targets)?;
    if request.red {
        red::run(repo, &head, report, &mut trials, request.progress)?;
    }

    let mut edited = None;
    if !trials.is_empty() {
        let layout = Layout::new([policy.paths.clone(), project.on_disk()?.1.paths]);
        let given = request.junit.and_then(|typed| project.path_of(typed));
        let configured = policy.proof.junit.as_deref().and_then(RepoPath::parse);
        let run =
            Run { before, trials: &trials, reports: given.into_iter().chain(configured).collect() };
        edited = Receipt::write(repo, Binding { policy, layout: &layout }, &run)?.edited;
    }
    let (mut changes, mut wishes) = (Vec::new(), Vec::new());
    if edited.is_none() {
        changes = statuses::update(project, report, &trials)?;
        if !report.expectations.is_empty() {
            wishes = wishes::record(project, selection, &trials)?;
        }
    }
    Ok(Proved { report: judgement.report, trials, changes, wishes, edited })
}

/// A task with all its specs, or a spec with its task.
fn named(project: &Project, name: &str) -> Result<Selection> {
    let (disk, _, layout) = project.on_disk()?;
    let index = disk.spec_index(&layout)?;
    if let Ok(id) = name.parse::<TaskId>()
        && let Some(task) = layout.find_task(&disk, &id)?
    {
        let own = index.into_iter().filter(|spec| spec.task.as_ref() == Some(&id));
        return Ok(Selection::Only {
            specs: own.map(|spec| spec.path).collect(),
            tasks: vec![task],
        });
    }
    let path = spec::find(&layout, &disk, name)?;
    let id = index.into_iter().find(|spec| spec.path == path).and_then(|spec| spec.task);
    let task = id.map(|id| layout.find_task(&disk, &id)).transpose()?.flatten();
    Ok(Selection::Only { specs: vec![path], tasks: task.into_iter().collect() })
}
