//! Rust tests, built by cargo and run by libtest.

mod batch;
mod build;
mod launch;
mod libtest;
mod locate;
mod modules;
mod naming;
mod options;
mod stale;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use accord_gate::{Outcome, Target, TestRun};

use crate::process::{Interrupted, ProcessEnd, ProcessOutput};
use crate::{Job, TestResults, tail, untried};
use build::Binary;
use locate::{Locator, Unit};
use naming::Cited;

const NOT_BUILT: &str =
    "no cargo target builds this file: declare it with `mod`, or give it a target in Cargo.toml";

/// A trial for each of `targets` that is a test in a Rust file.
pub(crate) fn run(job: &Job<'_>, targets: &[Target]) -> Result<TestResults, Interrupted> {
    let mut by_file: BTreeMap<_, BTreeMap<&Target, Vec<&String>>> = BTreeMap::new();
    for target in targets {
        if let Target::Test { path, scope, name } = target
            && path.extension() == "rs"
        {
            by_file.entry(path).or_default().insert(target, scope.iter().chain([name]).collect());
        }
    }
    let root = job.root.canonicalize().unwrap_or_else(|_| job.root.to_owned());
    let job = &Job { root: &root, ..*job };
    let mut locator = Locator::new(job);
    let mut by_unit: BTreeMap<usize, Vec<Cited<'_>>> = BTreeMap::new();
    let mut results: Vec<(&Target, TestRun)> = Vec::new();
    for (path, tests) in by_file {
        let file = root.join(path.as_str());
        let file = file.canonicalize().unwrap_or(file);
        match locator.homes(&file)? {
            Err(trial) => results.extend(tests.keys().map(|target| (*target, trial.clone()))),
            Ok(homes) => {
                for home in homes {
                    let cited = tests.iter().map(|(it, name)| Cited::new(it, &file, &home, name));
                    by_unit.entry(home.unit).or_default().extend(cited);
                }
            }
        }
    }
    let mut by_workspace: BTreeMap<&Path, Vec<(&Unit, Vec<Cited<'_>>)>> = BTreeMap::new();
    for (unit, cited) in by_unit {
        let unit = &locator.units[unit];
        if unit.has_libtest() {
            by_workspace.entry(&unit.workspace).or_default().push((unit, cited));
        } else {
            let why = format!(
                "the target `{}` has `harness = false`, so libtest does not run it: cite a \
                 `check:NAME` that does",
                unit.target.name
            );
            let trial = |cited: &Cited<'_>| {
                untried(Outcome::Absent, if cited.is_declared { &why } else { NOT_BUILT })
            };
            results.extend(cited.iter().map(|cited| (cited.target, trial(cited))));
        }
    }
    for needed in by_workspace.values() {
        let units: Vec<&Unit> = needed.iter().map(|(unit, _)| *unit).collect();
        let binaries = build::build(job, &units)?;
        for ((unit, cited), listed) in needed.iter().zip(batch::list_all(job, &binaries)?) {
            let trials = match listed {
                Ok((binary, listed)) => run_binary(job, unit, binary, &listed, cited)?,
                Err(trial) => vec![trial; cited.len()],
            };
            results.extend(cited.iter().map(|cited| cited.target).zip(trials));
        }
    }
    // A file in several targets has a result from each, and the last one stays.
    results.sort_by_key(|(_, trial)| weight(trial));
    Ok(results.into_iter().map(|(target, trial)| (target.clone(), trial)).collect())
}

/// A trial for each of `cited`.
fn run_binary(
    job: &Job<'_>,
    unit: &Unit,
    binary: &Binary,
    listed: &[String],
    cited: &[Cited<'_>],
) -> Result<Vec<TestRun>, Interrupted> {
    let names = naming::in_binary(unit, binary, listed, cited);
    let all: BTreeSet<&str> = names.iter().flatten().flatten().copied().collect();
    let trials = batch::run(job, binary, all)?;
    let of_cases = |cases: Vec<&str>| {
        let worst = cases.iter().filter_map(|case| trials.get(case)).max_by_key(|it| weight(it));
        worst.cloned().unwrap_or_else(|| untried(Outcome::Absent, "libtest did not run it"))
    };
    Ok(names.into_iter().map(|cases| cases.map_or_else(|trial| trial, of_cases)).collect())
}

/// Of several results for one citation the heaviest counts: a pass outweighs only not being there.
fn weight(trial: &TestRun) -> u8 {
    match trial.outcome {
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

fn trial_of(ran: &ProcessOutput, outcome: Outcome, command: &str, output: &str) -> TestRun {
    TestRun {
        outcome: if ran.ending == ProcessEnd::TimedOut { Outcome::TimedOut } else { outcome },
        command: command.to_owned(),
        exit_code: ran.exit_code(),
        output: tail(output),
        passed_before: None,
        rerun: None,
        millis: ran.millis(),
    }
}
