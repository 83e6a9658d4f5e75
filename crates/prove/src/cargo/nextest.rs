//! Runs Rust tests with nextest, for a workspace that has its settings. Such tests may need a
//! process each, or its set-up scripts.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use accord_gate::{Outcome, TestRun};
use accord_source::runner::Runner;

use super::build::target_dir;
use super::locate::BuildTarget;
use super::options::Options;
use crate::job::Job;
use crate::process::{self, Interrupted};
use crate::results::from_process;

/// nextest's exit codes.
const NO_TESTS_RUN: i32 = 4;
const TEST_RUN_FAILED: i32 = 100;

/// Whether the workspace has settings for nextest, and it is installed.
pub(super) fn is_used(job: &Job<'_>, unit: &BuildTarget) -> Result<bool, Interrupted> {
    if !unit.workspace.join(Runner::NEXTEST_SETTINGS).is_file() {
        return Ok(false);
    }
    let mut cargo = Command::new("cargo");
    cargo.args(["nextest", "--version"]).current_dir(&unit.workspace);
    Ok(process::capture(job.sandbox.confine(cargo), job.timeout())?.exit_code() == Some(0))
}

/// A result for each of `names`. They are run together, and in halves if not all of them pass.
pub(super) fn run<'a>(
    job: &Job<'_>,
    unit: &BuildTarget,
    names: BTreeSet<&'a str>,
) -> Result<BTreeMap<&'a str, TestRun>, Interrupted> {
    let options = Options::new(&job.policy.proof.cargo_args, &[unit]);
    // For nextest, a profile is one of its own.
    let renamed = |word: &String| match word.strip_prefix("--profile") {
        Some(rest) => format!("--cargo-profile{rest}"),
        None => word.clone(),
    };
    let arguments = Vec::from_iter(options.cargo.iter().map(renamed));
    let line = format!("cargo nextest run {}", arguments.join(" "));
    let mut test_runs = BTreeMap::new();
    let names = Vec::from_iter(names);
    let mut batches = vec![&names[..]];
    while let Some(names) = batches.pop() {
        let label = match names {
            [] => continue,
            [name] => format!("{line} -- --exact {name}"),
            _ => format!("{} tests of {line}", names.len()),
        };
        let mut cargo = Command::new("cargo");
        cargo.args(["nextest", "run"]).args(&arguments).args(target_dir(job));
        cargo.args(["--retries=0", "--no-tests=fail", "--ignore-default-filter", "--color=never"]);
        cargo.args(["--success-output=final", "--failure-output=final", "--", "--exact"]);
        cargo.args(options.libtest.iter().filter(|word| word.ends_with("-ignored"))).args(names);
        cargo.current_dir(&unit.workspace);
        let timeout = job.limited(job.timeout());
        let ran = process::run(job.sandbox.confine(cargo), &label, timeout, job.progress)?;
        let output = ran.output();
        // nextest goes by the exit code alone, and so passes a test that calls `process::exit(0)`.
        let finished = output.matches("test result: ok. 1 passed;").count();
        let (outcome, why) = match ran.exit_code() {
            Some(0) if finished >= names.len() => (Outcome::Passed, ""),
            _ if names.len() > 1 => {
                batches.extend(names.chunks(names.len().div_ceil(2)));
                continue;
            }
            Some(0) => (
                Outcome::Broken,
                "the process exited with 0 before libtest reported the test's result",
            ),
            Some(NO_TESTS_RUN) => (Outcome::Ignored, ""),
            Some(TEST_RUN_FAILED) => (Outcome::Failed, ""),
            _ => (Outcome::Broken, "nextest did not run it"),
        };
        for name in names {
            let output = format!("{}\n{why}", own_part(&output, name).unwrap_or(&output));
            let command = format!("{line} -- --exact {name}");
            test_runs.insert(*name, from_process(&ran, outcome, &command, &output));
        }
    }
    Ok(test_runs)
}

/// What nextest shows of a test that has passed, without that of the others.
fn own_part<'a>(output: &'a str, name: &str) -> Option<&'a str> {
    let is_own =
        |part: &&str| part.lines().next().is_some_and(|it| it.ends_with(&format!(" {name}")));
    output.rsplit(" PASS [").find(is_own)
}
