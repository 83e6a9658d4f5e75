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
    let label = format!("check:{name}");
    let ran =
        process::run(process::shell(&check.command, job.root), &label, timeout, job.progress)?;
    let outcome = match ran.ending {
        Ending::Exited(Some(0)) => Outcome::Passed,
        // The shell's codes for a program that it cannot find or start.
        Ending::Exited(Some(126 | 127)) | Ending::NotStarted => Outcome::Broken,
        Ending::Exited(_) => Outcome::Failed,
        Ending::TimedOut => Outcome::TimedOut,
    };
    Ok(Trial {
        outcome,
        command: check.command.clone(),
        exit_code: ran.exit_code(),
        output: tail(&ran.output()),
        passed_before: None,
        rerun: None,
        millis: ran.millis(),
    })
}
