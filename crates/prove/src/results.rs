//! Making the result of a test or check.

use std::collections::BTreeMap;

use accord_gate::{Outcome, Target, TestRun};

use crate::process::{ProcessEnd, ProcessOutput};

/// The result of each test and check that was asked for.
pub type TestResults = BTreeMap<Target, TestRun>;

/// A result that has only an outcome and a reason, as when no process was started.
pub(crate) fn not_run(outcome: Outcome, why: impl Into<String>) -> TestRun {
    TestRun {
        outcome,
        command: String::new(),
        exit_code: None,
        output: why.into(),
        passed_before: None,
        rerun: None,
        strength: None,
        millis: 0,
    }
}

/// The end of `output`, where runners say what went wrong.
pub fn tail(output: &str) -> String {
    const KEPT_BYTES: usize = 8 * 1024;
    let output = output.trim();
    output[output.ceil_char_boundary(output.len().saturating_sub(KEPT_BYTES))..].to_owned()
}

/// The result of a test that `command` ran. If the process timed out, that replaces `outcome`.
pub(crate) fn from_process(
    ran: &ProcessOutput,
    outcome: Outcome,
    command: &str,
    output: &str,
) -> TestRun {
    let outcome = if ran.ending == ProcessEnd::TimedOut { Outcome::TimedOut } else { outcome };
    TestRun {
        command: command.to_owned(),
        exit_code: ran.exit_code(),
        millis: ran.millis(),
        ..not_run(outcome, tail(output))
    }
}
