//! `check:NAME`: a named command, which passes by exiting with 0.

use std::time::Duration;

use accord_gate::{Outcome, TestRun};

use crate::job::Job;
use crate::process::{self, Interrupted, ProcessEnd};
use crate::results::{from_process, not_run};

/// Runs the check that the settings call `name`.
pub(crate) fn run(job: &Job<'_>, name: &str) -> Result<TestRun, Interrupted> {
    let Some(check) = job.policy.checks.get(name) else {
        return Ok(not_run(
            Outcome::Absent,
            format!("the trusted accord.toml has no `[checks.{name}]`"),
        ));
    };
    let timeout =
        check.timeout.map_or(job.timeout(), |seconds| Duration::from_secs(seconds.get().into()));
    Ok(run_within(job, &check.command, &format!("check:{name}"), timeout)?.0)
}

/// Runs a shell line as if it were a check. Gives the result, which keeps only the end of the
/// output, and the whole output.
pub fn run_line(job: &Job<'_>, line: &str, label: &str) -> Result<(TestRun, String), Interrupted> {
    run_within(job, line, label, job.timeout())
}

fn run_within(
    job: &Job<'_>,
    line: &str,
    label: &str,
    timeout: Duration,
) -> Result<(TestRun, String), Interrupted> {
    let command = job.sandbox.confine(process::shell(line, job.root));
    let ran = process::run(command, label, job.limited(timeout), job.progress)?;
    let outcome = match ran.ending {
        ProcessEnd::Exited(Some(0)) => Outcome::Passed,
        // The shell's codes for a program that it cannot find or start.
        ProcessEnd::Exited(Some(126 | 127)) | ProcessEnd::NotStarted => Outcome::Broken,
        ProcessEnd::Exited(_) => Outcome::Failed,
        ProcessEnd::TimedOut => Outcome::TimedOut,
    };
    let output = ran.output();
    Ok((from_process(&ran, outcome, line, &output), output))
}
