//! Which command runs each test: that of the settings, a runner found now, or the project's own.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_formats::expectations::budget::plain_output;
use accord_gate::{Outcome, Target, TestRun, project_test_command};
use accord_git::Disk;
use accord_prove::{Job, TestResults};
use accord_source::has_test_finder;

use super::suites;
use crate::workspace::program;
use crate::workspace::runners::{self, Package};
use crate::{Project, Result};

/// Variables for a whole test command: no watch mode, and no cached bytecode, which can miss a
/// quick edit.
const PLAIN_RUN: &str = "CI=true PYTHONDONTWRITEBYTECODE=1";

/// The results of running some targets.
#[derive(Default)]
pub(super) struct CommandResults {
    pub(super) test_runs: TestResults,
    /// The tests whose result is that of a whole command, which reports on no single test.
    pub(super) by_suite: BTreeSet<Target>,
}

/// Which command runs each test that `proof.command` does not.
#[derive(Default)]
struct Plan<'t> {
    /// The tests of each package whose runner is known.
    packages: Vec<(Package, Vec<&'t Target>)>,
    /// The tests of each command that must pass as a whole, by that command and its folder.
    suites: BTreeMap<(&'static str, RepoPath), Vec<&'t Target>>,
    /// The tests that no command runs.
    left: Vec<&'t Target>,
}

impl<'t> Plan<'t> {
    fn of(disk: &Disk, policy: &Config, targets: &'t [Target]) -> Result<Self> {
        let mut plan = Self::default();
        if policy.proof.command.is_some() {
            return Ok(plan);
        }
        let mut tests = Vec::new();
        let mut anywhere = Vec::new();
        for target in targets.iter().filter(|target| target.is_reported()) {
            match target.file().filter(|file| has_test_finder(file)) {
                Some(file) => tests.push((target, file)),
                None => anywhere.push(target),
            }
        }
        if !anywhere.is_empty() {
            let all = runners::find(disk)?.packages;
            if all.is_empty() {
                plan.left.extend(&anywhere);
            }
            plan.packages.extend(all.into_iter().map(|package| (package, anywhere.clone())));
        }
        if tests.is_empty() {
            return Ok(plan);
        }
        let files = Vec::from_iter(BTreeSet::from_iter(tests.iter().map(|(_, file)| *file)));
        let packages = runners::packages_of(disk, &files)?;
        let is_covered = |file: &RepoPath| packages.iter().any(|it| it.cited.contains(file));
        let mut suite_of = BTreeMap::new();
        for file in files.into_iter().filter(|file| !is_covered(file)) {
            suite_of.insert(file, suite(disk, file)?);
        }
        for package in packages {
            let own = tests.iter().filter(|(_, file)| package.cited.contains(file));
            let own = own.map(|(target, _)| *target).collect();
            plan.packages.push((package, own));
        }
        for (target, file) in tests {
            match suite_of.get(file) {
                Some(Some(suite)) => plan.suites.entry(suite.clone()).or_default().push(target),
                Some(None) => plan.left.push(target),
                None => {}
            }
        }
        Ok(plan)
    }
}

/// The command that runs all the tests around `file`, and its folder.
fn suite(disk: &Disk, file: &RepoPath) -> Result<Option<(&'static str, RepoPath)>> {
    Ok(project_test_command(disk, file)?.map(|own| (own.command, own.script.parent())))
}

/// Whether some command of the work tree runs this test, which is not one of Rust's.
pub fn has_command(project: &Project, policy: &Config, test: &Target) -> Result<bool> {
    let disk = Disk(project.top()?.to_owned());
    let plan = Plan::of(&disk, policy, std::slice::from_ref(test))?;
    let is_installed = |folder: &RepoPath, line: &str| {
        program::missing(&disk.0.join(folder.as_str()), line).is_none()
    };
    let mut found = plan.packages.iter().map(|(package, _)| package);
    Ok(plan.left.is_empty() && found.all(|it| is_installed(&it.folder, &it.command.line)))
}

/// Ranks the results of a test that is looked for in every package. The highest counts, so a pass
/// beats only the packages that do not show the test.
fn precedence(test_run: &TestRun) -> u8 {
    match test_run.outcome {
        Outcome::Absent => 0,
        Outcome::Broken | Outcome::TimedOut => 1,
        Outcome::Passed => 2,
        _ => 3,
    }
}

/// Runs `targets`. `prelude` is shell text that goes before each command, and is not shown.
pub(super) fn run(job: &Job<'_>, prelude: &str, targets: &[Target]) -> Result<CommandResults> {
    let plan = match job.junit {
        Some(_) => Plan::default(),
        None => Plan::of(&Disk(job.root.to_owned()), job.policy, targets)?,
    };
    let without_prelude =
        |line: &str| if prelude.is_empty() { line.into() } else { line.replace(prelude, "") };
    let progress = |line: &str| (job.progress)(&without_prelude(line));
    let mut policy = job.policy.clone();
    let checks = policy.checks.values_mut().map(|check| &mut check.command);
    checks.chain(&mut policy.proof.command).for_each(|line| line.insert_str(0, prelude));
    let with_prelude = &Job { policy: &policy, progress: &progress, ..*job };

    let by_suite: BTreeSet<Target> = plan.suites.values().flatten().copied().cloned().collect();
    let in_packages =
        BTreeSet::from_iter(plan.packages.iter().flat_map(|(_, tests)| tests).copied());
    let is_usual = |target: &&Target| !by_suite.contains(target) && !in_packages.contains(target);
    let usual = Vec::from_iter(targets.iter().filter(is_usual).cloned());
    let mut test_runs = accord_prove::run(with_prelude, &usual)?;
    for (Package { folder, mut command, .. }, tests) in plan.packages {
        command.line.insert_str(0, prelude);
        for (test, new) in accord_prove::run_package(with_prelude, &folder, &command, &tests)? {
            if test_runs.get(&test).is_none_or(|old| precedence(old) < precedence(&new)) {
                test_runs.insert(test, new);
            }
        }
    }
    for test_run in test_runs.values_mut() {
        test_run.command = without_prelude(&test_run.command);
    }
    for ((command, folder), tests) in plan.suites {
        let label =
            if folder.is_root() { command.to_owned() } else { format!("{command} in {folder}") };
        let folder = format!("./{folder}").replace('\'', r"'\''");
        let line = format!("{prelude}cd '{folder}' && {PLAIN_RUN} {command}");
        let (whole, output) = accord_prove::run_line(job, &line, &label)?;
        let whole = TestRun { command: label, ..whole };
        let output = plain_output(&output);
        test_runs.extend(
            tests.into_iter().map(|test| (test.clone(), suites::result_of(test, &whole, &output))),
        );
    }
    Ok(CommandResults { test_runs, by_suite })
}
