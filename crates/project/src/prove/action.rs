//! `prove`: runs what the work cites, saves a receipt, and updates the documents to match.

use std::collections::BTreeMap;
use std::path::Path;

use accord_formats::config::{Config, Strictness};
use accord_formats::{Digest, RepoPath, TaskId};
use accord_gate::{
    ClaimedBy, OldTest, Outcome, Report, ReportData, RequiredTest, Rerun, Selection, Snapshot,
    StrengthCheck, Target, TestRun, Tried,
};
use accord_git::Files;
use accord_parallel as parallel;
use accord_prove::TestResults;

use super::context::{RunContext, Tested};
use super::results::Results;
use super::statuses::{self, StatusChange};
use super::wishes::{self, ProvenWish};
use super::{evidence, red, strength};
use crate::author::cite::{self, Citations};
use crate::author::progress;
use crate::judge::range::{Range, checked_out_protected};
use crate::judge::receipts;
use crate::judge::request::GateRequest;
use crate::workspace::lookup;
use crate::{Error, Project, Result};

/// What to prove, and how.
pub struct Request<'a> {
    /// A spec or a task. With none, what the change touches or names.
    pub name: Option<&'a str>,
    /// Prove every spec and task.
    pub all: bool,
    /// Also run the tests of new criteria against the code at `base_sha`.
    pub red: bool,
    /// Whether to run the evidence of new criteria on wrong versions of the change too.
    pub tries_wrong_versions: bool,
    /// A report to read instead of running `proof.command`.
    pub junit: Option<&'a Path>,
    /// Is told each step before it starts.
    pub progress: &'a dyn Fn(&str),
}

/// What `prove` ran, and what it changed.
pub struct Proved {
    /// The work as it was judged before the run.
    pub report: Report,
    /// The result of each test and check.
    pub test_runs: TestResults,
    /// The results of the base's version of each landed test that the change edits.
    pub old: BTreeMap<(Target, Digest), TestRun>,
    /// What was not run, each with the edited script that it would have started.
    pub skipped: BTreeMap<Target, RepoPath>,
    /// The tests that were cited first, because they name their criteria.
    pub citations: Citations,
    /// The Status cells that were updated.
    pub changes: Vec<StatusChange>,
    /// The wishes that the results say something about.
    pub wishes: Vec<ProvenWish>,
    /// A file that was edited during the run, which voids the results.
    pub edited: Option<RepoPath>,
}

impl Proved {
    /// A sentence for each thing that kept evidence from being run.
    pub fn problems(&self) -> Vec<String> {
        let malformed = self.report.specs.iter().filter(|spec| spec.malformed).map(|spec| {
            format!("{} is malformed; `accord spec check {}` says how", spec.path, spec.spec)
        });
        let rows = (self.report.acceptance_coverage.iter()).filter_map(|row| {
            Some(format!("{}/{} {}", row.spec, row.id, row.evidence_problem.as_ref()?))
        });
        let held = self.skipped.iter().map(|(target, script)| {
            format!(
                "{target} was not run, because the change edits {script}; undo that, or have a \
                 person run: accord allow {script} --reason \"…\""
            )
        });
        malformed.chain(rows).chain(held).collect()
    }

    /// Whether a test of a new criterion also passes on the code from before the change.
    pub fn has_never_red(&self) -> bool {
        self.test_runs.values().any(|test_run| test_run.passed_before == Some(true))
    }

    /// Each criterion that was tried on wrong versions, with the result that counts for it.
    pub fn strengths(&self) -> Vec<(&StrengthCheck, &Target, Tried)> {
        statuses::strengths(&self.report, &self.test_runs)
    }

    /// Whether the evidence of a new criterion noticed no wrong version, and the settings refuse that.
    pub fn has_weak_test(&self) -> bool {
        !statuses::too_weak(&self.report, &self.test_runs).is_empty()
    }

    /// Whether the result for `required` holds the work up.
    pub fn blocks(&self, required: &RequiredTest) -> bool {
        self.test_runs.get(&required.target).is_some_and(|test_run| match required.claimed_by {
            ClaimedBy::Landed => {
                !required.is_met_by(test_run) && test_run.rerun != Some(Rerun::FailsOnBase)
            }
            _ => test_run.outcome != Outcome::Passed,
        })
    }

    /// Whether there was nothing to run.
    pub fn is_empty(&self) -> bool {
        self.test_runs.is_empty() && self.old.is_empty() && self.wishes.is_empty()
    }

    /// Whether something was run, and nothing holds the work up.
    pub fn has_passed(&self) -> bool {
        let has_failure = self.wishes.iter().any(|wish| wish.status.is_failing())
            || self.report.required_tests.iter().any(|required| self.blocks(required))
            || self.old.values().any(|test_run| OldTest::from_run(test_run).is_refused())
            || self.has_weak_test()
            || (self.report.policy.proof.red == Strictness::Block && self.has_never_red());
        !self.is_empty() && !has_failure && self.edited.is_none() && self.problems().is_empty()
    }
}

/// Runs what `request` selects, saves a receipt, and updates statuses and wishes.
pub fn prove(project: &Project, request: &Request<'_>) -> Result<Proved> {
    run(project, request, &|_, _| true, &[], false)
}

/// As [`prove`], for an agent's run. It adds the landed evidence that the gate will ask for, and
/// runs only what `is_wanted`, in the sandbox. A criterion that cites anything else keeps its
/// status.
pub fn prove_matching(
    project: &Project,
    request: &Request<'_>,
    is_wanted: &dyn Fn(&Target, &Config) -> bool,
) -> Result<Proved> {
    let report = GateRequest::for_work_tree(project)?.judge()?.report;
    let ReportData { mut required_tests, replaced_tests: replaced, .. } = report.into_data();
    required_tests.retain(|required| required.claimed_by == ClaimedBy::Landed);
    run(project, request, is_wanted, &[required_tests, replaced].concat(), true)
}

fn run(
    project: &Project,
    request: &Request<'_>,
    is_wanted: &dyn Fn(&Target, &Config) -> bool,
    more: &[RequiredTest],
    is_confined: bool,
) -> Result<Proved> {
    let repo = &project.repo;
    let root = project.top()?;
    if repo.is_read_only() {
        return Err(Error::refused(
            "`prove` keeps its results in git's folder, which is read-only here, as in a sandbox",
            "run the tests with their own command. In `accord run`, they are proved after your \
             turn; otherwise run `accord prove` outside the sandbox",
        ));
    }
    let selection = match request.name {
        Some(name) => select_by_name(project, name)?,
        None if request.all => Selection::All,
        None => Selection::InScope,
    };
    let is_selected = |path: &RepoPath| match &selection {
        Selection::Only { specs, .. } => specs.contains(path),
        _ => true,
    };
    // A run cites after each of its agent's turns.
    let citations = if is_confined {
        Citations::default()
    } else {
        cite::new_tests(project, &Range::default(), &is_selected)?
    };
    let (asked, before) =
        parallel::both(|| GateRequest::for_work_tree(project), || repo.write_work_tree());
    let before = before?;
    let asked = asked?.selecting(selection.clone()).with_written_work_tree(before);
    let head = asked.head().files().clone();
    let judged = asked.judge()?;
    let report = &judged.report;
    let policy = &judged.report.policy;
    let required_tests = report.required_tests.iter().chain(&report.replaced_tests).chain(more);
    let required_tests =
        Vec::from_iter(required_tests.filter(|required| is_wanted(&required.target, policy)));

    let junit = request.junit.map(|typed| project.folder.join(typed));
    let progress = request.progress;
    let tested = Tested::WorkTree(root, before);
    let base = judged.landed_at;
    let junit = junit.as_deref();
    let run = RunContext { repo, report, tested, base, junit, is_confined, progress };
    let mut results = evidence::run(&run, &required_tests)?;
    if request.red {
        red::run(&run, &head, &mut results.test_runs)?;
    }
    if request.tries_wrong_versions && !report.strength_checks.is_empty() {
        let known = receipts::known_strengths(project, report, before)?;
        strength::run(&run, &judged.landed, &|test| known.get(test).cloned(), &mut results)?;
    }
    let has_run = !results.test_runs.is_empty() || !results.old.is_empty();
    let edited = if has_run { run.save_receipt(project, &results)? } else { None };
    let mut changes = Vec::new();
    let mut wishes = Vec::new();
    if edited.is_none() {
        // Compared with the remote, what was merged here and is not pushed yet looks like new work.
        let has_failure =
            results.test_runs.values().any(|test_run| test_run.outcome != Outcome::Passed);
        let here = if has_failure { checked_out_protected(project)? } else { None };
        let here = here.map(|branch| Files::of_commit(repo, branch.tip)).transpose()?;
        let has_landed = |path: &RepoPath| {
            here.as_ref().is_some_and(|tip| head.same_at(tip, path).unwrap_or(false))
        };
        changes = statuses::update(project, report, &results.test_runs, &has_landed)?;
        if !report.expectations.is_empty() {
            wishes = wishes::record(project, selection, &results, &has_landed)?;
        }
        let specs = Vec::from_iter(report.specs.iter().filter(|it| !it.landed).map(|it| &it.path));
        let recorded = wishes.iter().filter(|wish| wish.before != wish.status);
        let tasks = Vec::from_iter(recorded.filter_map(|wish| wish.task.parse().ok()));
        progress::update(&project.editor()?, &specs, &tasks)?;
    }
    let Results { test_runs, old, held, .. } = results;
    Ok(Proved {
        report: judged.report,
        test_runs,
        old,
        skipped: held,
        citations,
        changes,
        wishes,
        edited,
    })
}

/// Selects a task with all its specs, or a spec with its task.
fn select_by_name(project: &Project, name: &str) -> Result<Selection> {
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
    let path = lookup::find_spec(&layout, &disk, name)?;
    let id = index.into_iter().find(|spec| spec.path == path).and_then(|spec| spec.task);
    let task = id.map(|id| layout.find_task(&disk, &id)).transpose()?.flatten();
    Ok(Selection::Only { specs: vec![path], tasks: task.into_iter().collect() })
}
