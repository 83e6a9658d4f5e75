//! `prove`: run what the work cites, and keep the results.

mod commands;
mod evidence;
pub mod fresh;
pub(crate) mod landings;
mod old_tests;
mod overlay;
mod receipt;
mod receipts;
mod red;
mod scratch;
mod statuses;
mod store;
mod suites;
mod wishes;

use std::collections::BTreeMap;
use std::path::Path;

use accord_formats::config::{Config, Strictness};
use accord_formats::{Digest, RepoPath, TaskId};
use accord_gate::{
    ClaimedBy, OldTest, Outcome, Report, ReportData, RequiredTest, Rerun, Selection, Snapshot,
    Target, TestRun,
};
use accord_git::Files;
use accord_parallel as parallel;
use accord_prove::TestResults;

pub use commands::has_command;
use evidence::{Results, Run, Tested};
pub(crate) use receipts::Receipts;
pub use statuses::StatusChange;
pub use wishes::ProvenWish;

use crate::author::spec;
use crate::judge::gate;
use crate::{Project, Result};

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
    pub trials: TestResults,
    /// Of the base's version of each landed test that the change edits.
    pub old: BTreeMap<(Target, Digest), TestRun>,
    /// What was not run, each with the edited script that it would have started.
    pub held: BTreeMap<Target, RepoPath>,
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
        let held = self.held.iter().map(|(target, script)| {
            format!(
                "{target} was not run, because the change edits {script}; undo that, or have a \
                 person run: accord allow {script} --reason \"…\""
            )
        });
        malformed.chain(rows).chain(held).collect()
    }

    pub fn has_never_red(&self) -> bool {
        self.trials.values().any(|trial| trial.passed_before == Some(true))
    }

    /// Whether the result for `need` holds the work up.
    pub fn blocks(&self, need: &RequiredTest) -> bool {
        self.trials.get(&need.target).is_some_and(|trial| match need.claim {
            ClaimedBy::Landed => !need.is_met_by(trial) && trial.rerun != Some(Rerun::FailsOnBase),
            _ => trial.outcome != Outcome::Passed,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.trials.is_empty() && self.old.is_empty() && self.wishes.is_empty()
    }

    pub fn has_passed(&self) -> bool {
        let has_failure = self.wishes.iter().any(|wish| wish.status.is_failing())
            || self.report.needs.iter().any(|need| self.blocks(need))
            || self.old.values().any(|trial| OldTest::of(trial).is_refused())
            || (self.report.policy.proof.red == Strictness::Block && self.has_never_red());
        !self.is_empty() && !has_failure && self.edited.is_none() && self.flaws().is_empty()
    }
}

pub fn prove(project: &Project, request: &Request<'_>) -> Result<Proved> {
    run(project, request, &|_, _| true, &[])
}

/// For a run of an agent. With a name it also runs the landed evidence that the gate will want, and
/// of all that only what `is_wanted` under the policy. A row that cites anything else keeps its status.
pub fn prove_those(
    project: &Project,
    request: &Request<'_>,
    is_wanted: &dyn Fn(&Target, &Config) -> bool,
) -> Result<Proved> {
    let hearing = gate::hearing(project, &gate::Range::default(), Selection::InScope)?;
    let ReportData { mut needs, replaced, .. } = hearing.judge(&project.repo)?.report.into_data();
    needs.retain(|need| need.claim == ClaimedBy::Landed);
    run(project, request, is_wanted, &[needs, replaced].concat())
}

fn run(
    project: &Project,
    request: &Request<'_>,
    is_wanted: &dyn Fn(&Target, &Config) -> bool,
    more: &[RequiredTest],
) -> Result<Proved> {
    let repo = &project.repo;
    let root = project.top()?;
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
    let report = &judgement.report;
    let policy = &judgement.report.policy;
    let needs = report.needs.iter().chain(&report.replaced).chain(more);
    let needs = Vec::from_iter(needs.filter(|need| is_wanted(&need.target, policy)));

    let junit = request.junit.map(|typed| project.folder.join(typed));
    let progress = request.progress;
    let tested = Tested::WorkTree(root, before);
    let base = judgement.landed_at;
    let run = Run { repo, report, tested, base, junit: junit.as_deref(), progress };
    let mut results = run.all(&needs)?;
    if request.red {
        red::run(repo, &head, report, &mut results.trials, junit.is_some(), progress)?;
    }
    let has_run = !results.trials.is_empty() || !results.old.is_empty();
    let edited = if has_run { receipt::keep(project, &run, &results)? } else { None };
    let mut changes = Vec::new();
    let mut wishes = Vec::new();
    if edited.is_none() {
        // Compared with the remote, what was merged here and is not pushed yet looks like new work.
        let has_failure = results.trials.values().any(|trial| trial.outcome != Outcome::Passed);
        let here = if has_failure { gate::checked_out_protected(project)? } else { None };
        let here = here.map(|branch| Files::of_commit(repo, branch.tip)).transpose()?;
        let has_landed = |path: &RepoPath| {
            here.as_ref().is_some_and(|tip| head.same_at(tip, path).unwrap_or(false))
        };
        changes = statuses::update(project, report, &results.trials, &has_landed)?;
        if !report.expectations.is_empty() {
            wishes = wishes::record(project, selection, &results, &has_landed)?;
        }
    }
    let Results { trials, old, held, .. } = results;
    Ok(Proved { report: judgement.report, trials, old, held, changes, wishes, edited })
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
