//! Runs cited tests and checks, and gives a result for each.
//!
//! Rust tests are built and run through cargo. Those of other languages are run by one command, and
//! looked up in its JUnit report.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod cargo;
mod check;
mod job;
mod junit;
pub mod process;
mod results;
pub mod sandbox;

use accord_gate::{Outcome, Target};

pub use check::run_line;
pub use job::Job;
pub use junit::{report_files, run_package};
pub use process::Interrupted;
use results::not_run;
pub use results::{TestResults, tail};

/// Runs `targets`, and gives one result for each. A test that fails or cannot be run is a result,
/// not an error.
pub fn run(job: &Job<'_>, targets: &[Target]) -> Result<TestResults, Interrupted> {
    let mut test_runs = cargo::run(job, targets)?;
    test_runs.extend(junit::run(job, targets)?);
    for target in targets {
        if let Target::Check(name) = target
            && !test_runs.contains_key(target)
        {
            test_runs.insert(target.clone(), check::run(job, name)?);
        }
    }
    for target in targets {
        test_runs
            .entry(target.clone())
            .or_insert_with(|| not_run(Outcome::Absent, "no runner takes this kind of test"));
    }
    Ok(test_runs)
}
