//! Rust tests, built by cargo and run by libtest.
//!
//! `locate` finds the targets that build each cited file, `build` compiles those, `naming` picks
//! the cited tests from each binary's list, and `batch` runs them. `nextest`, `doc_tests` and
//! `printed` are for the tests that are not run in that way.

mod batch;
mod build;
mod doc_tests;
mod launch;
mod libtest;
mod locate;
mod modules;
mod naming;
mod nextest;
mod options;
mod printed;
mod stale;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use accord_gate::{Outcome, Target, TestRun};
use accord_os::RealPath;
use accord_source::is_run_by_cargo;

use crate::job::Job;
use crate::process::Interrupted;
use crate::results::{TestResults, not_run};
use batch::Listed;
use locate::{BuildTarget, Locator, NOT_BUILT};
use naming::CitedTest;

/// A cargo target, and the cited tests that it may have.
type CitedInUnit<'a> = (&'a BuildTarget, Vec<CitedTest<'a>>);

/// A result for each of `targets` that is a test in a Rust file.
pub(crate) fn run(job: &Job<'_>, targets: &[Target]) -> Result<TestResults, Interrupted> {
    let mut by_file: BTreeMap<_, BTreeMap<&Target, Vec<&str>>> = BTreeMap::new();
    for target in targets {
        let (path, titles) = match target {
            Target::Test { path, scope, name } => {
                (path, scope.iter().chain([name]).map(String::as_str).collect())
            }
            Target::Case { path: Some(path), name } => (path, name.split("::").collect()),
            _ => continue,
        };
        if is_run_by_cargo(path) {
            by_file.entry(path).or_default().insert(target, titles);
        }
    }
    let root = job.root.real_path().unwrap_or_else(|_| job.root.to_owned());
    let job = &Job { root: &root, ..*job };
    let mut locator = Locator::new(job);
    let mut by_unit: BTreeMap<usize, Vec<CitedTest<'_>>> = BTreeMap::new();
    let mut results: Vec<(&Target, TestRun)> = Vec::new();
    for (path, tests) in by_file {
        let file = root.join(path.as_str());
        let file = file.real_path().unwrap_or(file);
        match locator.locations(&file)? {
            Err(test_run) => results.extend(tests.keys().map(|target| (*target, test_run.clone()))),
            Ok(locations) => {
                for location in locations {
                    let cited =
                        tests.iter().map(|(it, name)| CitedTest::new(it, &file, &location, name));
                    by_unit.entry(location.unit).or_default().extend(cited);
                }
            }
        }
    }
    let mut by_workspace: BTreeMap<&Path, Vec<CitedInUnit<'_>>> = BTreeMap::new();
    for (unit, cited) in by_unit {
        let unit = &locator.units[unit];
        let (documented, mut cited): (Vec<_>, Vec<_>) =
            cited.into_iter().partition(CitedTest::is_doc_test);
        results.extend(doc_tests::run(job, unit, &documented)?);
        if !unit.has_libtest() {
            let unrun = cited.extract_if(.., |it| !it.is_case() || !it.is_declared);
            results.extend(unrun.map(|cited| (cited.target, without_libtest(unit, &cited))));
        }
        if !cited.is_empty() {
            by_workspace.entry(&unit.workspace).or_default().push((unit, cited));
        }
    }
    for needed in by_workspace.values() {
        results.extend(run_workspace(job, needed)?);
    }
    // A file in several targets has a result from each, and the last one stays.
    results.sort_by_key(|(_, test_run)| precedence(test_run));
    Ok(results.into_iter().map(|(target, test_run)| (target.clone(), test_run)).collect())
}

/// The result of a test in a target that has a harness of its own.
fn without_libtest(unit: &BuildTarget, cited: &CitedTest<'_>) -> TestRun {
    if !cited.is_declared {
        return not_run(Outcome::Absent, NOT_BUILT);
    }
    let why = format!(
        "the target `{}` has `harness = false`, so libtest does not run it: cite a test by the \
         name that its harness prints",
        unit.target.name
    );
    not_run(Outcome::Absent, why)
}

/// Builds the `needed` targets of one workspace together, and runs the cited tests of each.
fn run_workspace<'a>(
    job: &Job<'_>,
    needed: &[CitedInUnit<'a>],
) -> Result<Vec<(&'a Target, TestRun)>, Interrupted> {
    let units: Vec<&BuildTarget> = needed.iter().map(|(unit, _)| *unit).collect();
    let binaries = build::build(job, &units)?;
    let mut results = Vec::new();
    for ((unit, cited), listed) in needed.iter().zip(batch::list_all(job, &binaries)?) {
        let test_runs = match listed {
            Ok(listed) if listed.binary.has_libtest => run_binary(job, unit, &listed, cited)?,
            Ok(listed) => printed::run_own_harness(job, &listed, cited)?,
            Err(test_run) => vec![test_run; cited.len()],
        };
        results.extend(cited.iter().map(|cited| cited.target).zip(test_runs));
    }
    Ok(results)
}

/// Runs the `cited` tests in one binary, and gives a result for each.
fn run_binary(
    job: &Job<'_>,
    unit: &BuildTarget,
    listed: &Listed<'_>,
    cited: &[CitedTest<'_>],
) -> Result<Vec<TestRun>, Interrupted> {
    let names = naming::in_binary(unit, listed.binary, &listed.names, cited);
    let all: BTreeSet<&str> = names.iter().flatten().flatten().copied().collect();
    let test_runs = if nextest::is_used(job, unit)? {
        nextest::run(job, unit, all)?
    } else if listed.has_log {
        batch::run(job, listed.binary, all)?
    } else {
        printed::run_each(job, listed, all)?
    };
    let of_cases = |cases: Vec<&str>| {
        let worst =
            cases.iter().filter_map(|case| test_runs.get(case)).max_by_key(|it| precedence(it));
        worst.cloned().unwrap_or_else(|| not_run(Outcome::Absent, "libtest did not run it"))
    };
    Ok(names.into_iter().map(|cases| cases.map_or_else(|test_run| test_run, of_cases)).collect())
}

/// Ranks the results of one citation. The highest counts, so a pass beats only a test that is not
/// there.
fn precedence(test_run: &TestRun) -> u8 {
    match test_run.outcome {
        Outcome::Absent => 0,
        Outcome::CompiledOut => 1,
        Outcome::Passed => 2,
        Outcome::Ignored => 3,
        Outcome::Ambiguous => 4,
        Outcome::Broken => 5,
        Outcome::TimedOut => 6,
        Outcome::Failed => 7,
    }
}
