//! Running the tests of one binary together, and apart when one of them spoils the run.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use accord_gate::{Outcome, TestRun};
use accord_parallel as parallel;

use super::build::Binary;
use super::libtest::{self, Verdict};
use super::trial_of;
use crate::process::{self, Interrupted, ProcessEnd, ProcessOutput, SignalGuard};
use crate::{Job, untried};

/// A binary with the names of its tests, or the trial of them all.
type Listed<'a> = Result<(&'a Binary, Vec<String>), TestRun>;

/// Listing runs no test, so the binaries can do it side by side.
pub(super) fn list_all<'a>(
    job: &Job<'_>,
    binaries: &'a [Result<Binary, TestRun>],
) -> Result<Vec<Listed<'a>>, Interrupted> {
    let _guard = SignalGuard::new();
    let timeout = job.timeout();
    parallel::one_by_one(&Vec::from_iter(binaries), |binary| match binary {
        Ok(binary) => list(binary, timeout),
        Err(trial) => Ok(Err(trial.clone())),
    })
}

fn list(binary: &Binary, timeout: Duration) -> Result<Listed<'_>, Interrupted> {
    let mut command = binary.launch.command();
    command.args(["--list", "--format", "terse"]);
    let ran = process::watch(command, b"", timeout, &mut |_, _| {})?;
    if ran.exit_code() == Some(0) {
        return Ok(Ok((binary, libtest::listed(&ran.stdout).map(str::to_owned).collect())));
    }
    let why = format!("the test binary could not list its tests\n{}", ran.output());
    Ok(Err(trial_of(&ran, Outcome::Broken, &format!("{} -- --list", binary.by_hand), &why)))
}

/// A trial for each of `names`, all of which the binary lists.
pub(super) fn run<'a>(
    job: &Job<'_>,
    binary: &Binary,
    names: BTreeSet<&'a str>,
) -> Result<BTreeMap<&'a str, TestRun>, Interrupted> {
    let mut trials = BTreeMap::new();
    let mut batches = vec![names];
    while let Some(names) = batches.pop() {
        if names.is_empty() {
            continue;
        }
        let (ran, log) = match start(job, binary, &names)? {
            Ok(run) => run,
            Err(error) => {
                let why =
                    format!("cannot keep libtest's log in {}: {error}", binary.folder.display());
                trials.extend(names.iter().map(|name| (*name, untried(Outcome::Broken, &why))));
                continue;
            }
        };
        let mut record = |name: &'a str, outcome, output: &str| {
            let command = format!("{} -- --exact {name}", binary.by_hand);
            let mut trial = trial_of(&ran, outcome, &command, output);
            // The batch's code may be a neighbour's doing.
            trial.exit_code = if outcome == Outcome::Passed { Some(0) } else { trial.exit_code };
            trials.insert(name, trial);
        };
        let verdicts = libtest::logged(&log, &names).unwrap_or_default();
        let (finished, unfinished): (BTreeSet<_>, BTreeSet<_>) =
            names.iter().copied().partition(|name| verdicts.contains_key(name));
        let summary = libtest::agreeing_summary(&ran.stdout, &verdicts, ran.exit_code());
        let only = |names: &BTreeSet<&'a str>| names.first().copied().filter(|_| names.len() == 1);
        if summary.is_some() && unfinished.is_empty() {
            let captured = libtest::captured(&ran.stdout);
            for (name, verdict) in verdicts {
                let (outcome, output) = told(name, verdict, captured.get(name).unwrap_or(&""));
                record(name, outcome, &output);
            }
        } else if let Some(name) = only(&names) {
            let (outcome, why) = unfinished_because(&ran);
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
    Ok(trials)
}

/// The run and libtest's log of it.
fn start(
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
        Some(name) if names.len() == 1 => format!("{} -- --exact {name}", binary.by_hand),
        _ => format!("{} tests of {}", names.len(), binary.by_hand),
    };
    let ran = process::run(command, &label, job.timeout(), job.progress)?;
    Ok(std::fs::read_to_string(log.path()).map(|log| (ran, log)))
}

fn told(name: &str, verdict: Verdict, printed: &str) -> (Outcome, String) {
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

/// For a test that ran alone and left no report that adds up.
fn unfinished_because(ran: &ProcessOutput) -> (Outcome, &'static str) {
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
