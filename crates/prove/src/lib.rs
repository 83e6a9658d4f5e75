//! Running tests and checks.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod check;
mod junit;
pub mod process;
mod rust;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use accord_formats::config::Config;
use accord_gate::{Outcome, Target, TestRun};

pub use check::run_line;
pub use process::Interrupted;

pub type TestResults = BTreeMap<Target, TestRun>;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The top of the checkout whose code is run.
    pub root: &'a Path,
    /// The trusted settings. No command comes from anywhere else.
    pub policy: &'a Config,
    /// A report to read instead of running `proof.command`.
    pub junit: Option<&'a Path>,
    /// Where cargo builds, if not where it would by itself.
    pub target_dir: Option<&'a Path>,
    /// Takes a line at each step, and now and then during a long one.
    pub progress: &'a dyn Fn(&str),
}

impl Job<'_> {
    fn timeout(&self) -> Duration {
        Duration::from_secs(self.policy.proof.timeout.get().into())
    }
}

/// One trial for each target.
pub fn run(job: &Job<'_>, targets: &[Target]) -> Result<TestResults, Interrupted> {
    let mut trials = rust::run(job, targets)?;
    trials.extend(junit::run(job, targets)?);
    for target in targets {
        if let Target::Check(name) = target
            && !trials.contains_key(target)
        {
            trials.insert(target.clone(), check::run(job, name)?);
        }
    }
    for target in targets {
        trials
            .entry(target.clone())
            .or_insert_with(|| untried(Outcome::Absent, "no runner takes this kind of test"));
    }
    Ok(trials)
}

fn untried(outcome: Outcome, why: impl Into<String>) -> TestRun {
    TestRun {
        outcome,
        command: String::new(),
        exit_code: None,
        output: why.into(),
        passed_before: None,
        rerun: None,
        millis: 0,
    }
}

/// The end of `output`, where runners say what went wrong.
pub fn tail(output: &str) -> String {
    const KEPT_BYTES: usize = 8 * 1024;
    let output = output.trim();
    output[output.ceil_char_boundary(output.len().saturating_sub(KEPT_BYTES))..].to_owned()
}
