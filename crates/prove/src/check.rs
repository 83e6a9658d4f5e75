//! `check:NAME`: a named command, which passes by exiting with 0.

use std::time::Duration;

use accord_gate::{Outcome, Trial};

use crate::process::{self, Ending, Interrupted};
use crate::{Job, tail, untried};

pub(crate) fn run(job: &Job<'_>, name: &str) -> Result<Trial, Interrupted> {
    let Some(check) = job.policy.checks.get(name) else {
        return Ok(untried(
            Outcome::Absent,
            format!("the trusted accord.toml has no `[checks.{name}]`"),
        ));
    };
    let timeout =
        check.timeout.map_or(job.timeout(), |seconds| Duration::from_secs(seconds.get().into()));
    Ok(run_within(job, &check.command, &format!("check:{name}"), timeout)?.0)
}

/// Runs a line for sh as a check is run. The trial has only the end of the output that comes with it.
pub fn run_line(job: &Job<'_>, line: &str, label: &str) -> Result<(Trial, String), Interrupted> {
    run_within(job, line, label, job.timeout())
}

fn run_within(
    job: &Job<'_>,
    line: &str,
    label: &str,
    timeout: Duration,
) -> Result<(Trial, String), Interrupted> {
    let ran = process::run(process::shell(line, job.root), label, timeout, job.progress)?;
    let outcome = match ran.ending {
        Ending::Exited(Some(0)) => Outcome::Passed,
        // The shell's codes for a program that it cannot find or start.
        Ending::Exited(Some(126 | 127)) | Ending::NotStarted => Outcome::Broken,
        Ending::Exited(_) => Outcome::Failed,
        Ending::TimedOut => Outcome::TimedOut,
    };
    let output = ran.output();
    let trial = Trial {
        outcome,
        command: line.to_owned(),
        exit_code: ran.exit_code(),
        output: tail(&output),
        passed_before: None,
        rerun: None,
        millis: ran.millis(),
    };
    Ok((trial, output))
}
