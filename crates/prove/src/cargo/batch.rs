//! Runs the tests of one binary together, and one by one if a test crashes or hangs the run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use accord_gate::{Outcome, TestRun};
use accord_parallel as parallel;

use super::build::Binary;
use super::libtest::{self, Verdict};
use crate::job::Job;
use crate::process::{self, Interrupted, ProcessEnd, ProcessOutput, SignalGuard};
use crate::results::{from_process, not_run};
use crate::sandbox::Sandbox;

/// A binary, with what it says about itself.
pub(super) struct Listed<'a> {
    pub(super) binary: &'a Binary,
    /// The names of its tests. A harness of the project's own may list none.
    pub(super) names: Vec<String>,
    /// Whether it still takes `--logfile`, which libtest has deprecated.
    pub(super) has_log: bool,
}

/// Asks each binary for its tests. That runs none of them, so it is done in parallel. `Err` is the
/// one result that all tests of a binary get.
pub(super) fn list_all<'a>(
    job: &Job<'_>,
    binaries: &'a [Result<Binary, TestRun>],
) -> Result<Vec<Result<Listed<'a>, TestRun>>, Interrupted> {
    let _guard = SignalGuard::new();
    let (timeout, sandbox) = (job.timeout(), job.sandbox);
    parallel::one_by_one(&Vec::from_iter(binaries), |binary| match binary {
        Ok(binary) => list(binary, sandbox, timeout),
        Err(test_run) => Ok(Err(test_run.clone())),
    })
}

fn list<'a>(
    binary: &'a Binary,
    sandbox: &Sandbox,
    timeout: Duration,
) -> Result<Result<Listed<'a>, TestRun>, Interrupted> {
    let ask = |log: Option<&Path>| {
        let mut command = binary.launch.command();
        command.args(log.iter().flat_map(|log| [Path::new("--logfile"), log]));
        command.args(["--list", "--format", "terse"]);
        process::capture(sandbox.confine(command), timeout)
    };
    let log =
        binary.has_libtest.then(|| tempfile::NamedTempFile::new_in(&binary.folder).ok()).flatten();
    let mut ran = ask(log.as_ref().map(|log| log.path()))?;
    let has_log =
        log.as_ref().is_some_and(|log| log.path().metadata().is_ok_and(|it| it.len() > 0));
    if ran.exit_code() != Some(0) && log.is_some() && !has_log {
        ran = ask(None)?;
    }
    if ran.exit_code() == Some(0) || !binary.has_libtest {
        let names = libtest::listed(&ran.stdout).map(str::to_owned).collect();
        return Ok(Ok(Listed { binary, names, has_log }));
    }
    let why = format!("the test binary could not list its tests\n{}", ran.output());
    Ok(Err(from_process(
        &ran,
        Outcome::Broken,
        &format!("{} -- --list", binary.command_line),
        &why,
    )))
}

/// A result for each of `names`, all of which the binary lists.
pub(super) fn run<'a>(
    job: &Job<'_>,
    binary: &Binary,
    names: BTreeSet<&'a str>,
) -> Result<BTreeMap<&'a str, TestRun>, Interrupted> {
    let mut test_runs = BTreeMap::new();
    let mut batches = vec![names];
    while let Some(names) = batches.pop() {
        if names.is_empty() {
            continue;
        }
        let (ran, log) = match run_batch(job, binary, &names)? {
            Ok(run) => run,
            Err(error) => {
                let why =
                    format!("cannot keep libtest's log in {}: {error}", binary.folder.display());
                test_runs.extend(names.iter().map(|name| (*name, not_run(Outcome::Broken, &why))));
                continue;
            }
        };
        let mut record = |name: &'a str, outcome, output: &str| {
            let command = format!("{} -- --exact {name}", binary.command_line);
            let mut test_run = from_process(&ran, outcome, &command, output);
            // The exit code of a batch may be due to another test.
            test_run.exit_code =
                if outcome == Outcome::Passed { Some(0) } else { test_run.exit_code };
            test_runs.insert(name, test_run);
        };
        let verdicts = libtest::logged(&log, &names).unwrap_or_default();
        let (finished, unfinished): (BTreeSet<_>, BTreeSet<_>) =
            names.iter().copied().partition(|name| verdicts.contains_key(name));
        let summary = libtest::agreeing_summary(&ran.stdout, &verdicts, ran.exit_code());
        let only = |names: &BTreeSet<&'a str>| names.first().copied().filter(|_| names.len() == 1);
        if summary.is_some() && unfinished.is_empty() {
            let captured = libtest::captured(&ran.stdout);
            for (name, verdict) in verdicts {
                let (outcome, output) =
                    outcome_and_output(name, verdict, captured.get(name).unwrap_or(&""));
                record(name, outcome, &output);
            }
        } else if let Some(name) = only(&names) {
            let (outcome, why) = unfinished_outcome(&ran);
            record(name, outcome, &format!("{why}\n{}", without_notice(&ran)));
        } else if let Some(name) = only(&unfinished).filter(|_| ran.ending == ProcessEnd::TimedOut)
        {
            let why = format!("it was still running after {} s", job.timeout().as_secs());
            record(name, Outcome::TimedOut, &why);
            batches.push(finished);
        } else if unfinished.is_empty() {
            batches.extend(finished.into_iter().map(|name| [name].into()));
        } else {
            batches.extend(unfinished.into_iter().map(|name| [name].into()));
            batches.push(finished);
        }
    }
    Ok(test_runs)
}

/// Runs these tests in one process. Gives its output and libtest's log.
fn run_batch(
    job: &Job<'_>,
    binary: &Binary,
    names: &BTreeSet<&str>,
) -> Result<std::io::Result<(ProcessOutput, String)>, Interrupted> {
    let log = match tempfile::NamedTempFile::new_in(&binary.folder) {
        Ok(log) => log,
        Err(error) => return Ok(Err(error)),
    };
    let mut command = binary.launch.command();
    let given = binary.libtest_arguments.iter();
    command.args(given.filter(|word| !["--exact", "--show-output"].contains(&word.as_str())));
    command.arg("--logfile").arg(log.path()).args(["--show-output", "--exact"]).args(names);
    let label = match names.first() {
        Some(name) if names.len() == 1 => format!("{} -- --exact {name}", binary.command_line),
        _ => format!("{} tests of {}", names.len(), binary.command_line),
    };
    let ran = process::run(
        job.sandbox.confine(command),
        &label,
        job.limited(job.timeout()),
        job.progress,
    )?;
    Ok(std::fs::read_to_string(log.path()).map(|log| (ran, log)))
}

pub(super) fn outcome_and_output(name: &str, verdict: Verdict, printed: &str) -> (Outcome, String) {
    match verdict {
        Verdict::Ok => (Outcome::Passed, format!("{printed}\ntest {name} ... ok")),
        Verdict::Failed => (Outcome::Failed, format!("{printed}\ntest {name} ... FAILED")),
        Verdict::Ignored(reason) if reason.is_empty() => {
            (Outcome::Ignored, format!("test {name} ... ignored"))
        }
        Verdict::Ignored(reason) => {
            (Outcome::Ignored, format!("test {name} ... ignored, {reason}"))
        }
    }
}

/// The outcome of a test that ran alone and left no consistent report, with the reason.
pub(super) fn unfinished_outcome(ran: &ProcessOutput) -> (Outcome, &'static str) {
    match ran.ending {
        ProcessEnd::TimedOut => (Outcome::TimedOut, "it did not finish"),
        ProcessEnd::NotStarted => (Outcome::Broken, "the test binary did not start"),
        ProcessEnd::Exited(Some(0)) => {
            (Outcome::Broken, "the process exited with 0 before libtest reported the test's result")
        }
        ProcessEnd::Exited(_) if !ran.stdout.contains("running 1 test") => {
            (Outcome::Broken, "the test binary ended before it ran the test")
        }
        ProcessEnd::Exited(_) => {
            (Outcome::Failed, "the test's process crashed or exited with an error")
        }
    }
}

/// The output, less libtest's remark on a flag that the user never gave.
fn without_notice(ran: &ProcessOutput) -> String {
    ran.output().replace("warning: `--logfile` is deprecated", "")
}
