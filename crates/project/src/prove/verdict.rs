//! `gate --prove`: the verdict, on evidence that has just been run.

use std::path::Path;

use accord_formats::config::Strictness;
use accord_gate::{LandedScope, Selection};
use accord_prove::TestResults;

use super::context::{RunContext, Tested};
use super::results::{FreshResults, Results};
use super::{evidence, red, strength};
use crate::judge::ci;
use crate::judge::range::Range;
use crate::judge::request::GateRequest;
use crate::{Error, GateResult, Project, Result};

/// Runs the evidence of the change in `range`, and gives the verdict on those results. `junit` is a
/// report to read in place of running `proof.command`.
pub fn prove_and_judge(
    project: &Project,
    range: &Range<'_>,
    selection: &Selection,
    junit: Option<&Path>,
    progress: &dyn Fn(&str),
) -> Result<(GateResult, TestResults)> {
    let request =
        || GateRequest::for_range(project, range)?.selecting(selection.clone()).require_base();
    run_then_judge(project, &request, junit, progress)
}

/// As [`prove_and_judge`], for the change that a CI job is about.
pub fn prove_and_judge_ci(
    project: &Project,
    change: &ci::Change<'_>,
    selection: &Selection,
    junit: Option<&Path>,
    progress: &dyn Fn(&str),
) -> Result<(GateResult, TestResults)> {
    run_then_judge(project, &|| change.request(selection), junit, progress)
}

/// Asks the gate twice: first to learn what to run, then for the verdict.
fn run_then_judge<'r>(
    project: &Project,
    request: &dyn Fn() -> Result<GateRequest<'r>>,
    junit: Option<&Path>,
    progress: &dyn Fn(&str),
) -> Result<(GateResult, TestResults)> {
    let repo = &project.repo;
    let junit = junit.map(|path| project.folder.join(path));
    if let Some(path) = junit.as_ref().filter(|path| accord_prove::report_files(path).is_empty()) {
        let message =
            format!("--junit {} is not a file, nor a folder or glob with reports", path.display());
        return Err(Error::not_found(
            message,
            "run the tests first, and name the report they wrote",
        ));
    }
    // Both are made before anything runs, so that what the tests leave behind is not judged.
    let first = request()?;
    let second = request()?;
    if first.head().commit() != second.head().commit() {
        return Err(Error::failed("--head moved while it was read", "try again"));
    }
    let head = first.head().files().clone();
    let judged = first.judge_with(&FreshResults(&Results::default(), LandedScope::Affected))?;
    let report = &judged.report;
    let required_tests = Vec::from_iter(report.required_tests.iter().chain(&report.replaced_tests));
    let mut results = Results::default();
    if !required_tests.is_empty() {
        let tested = match judged.head {
            Some(commit) => Tested::Commit(commit),
            None => Tested::WorkTree(project.top()?, repo.write_work_tree()?),
        };
        let base = judged.landed_at;
        let junit = junit.as_deref();
        let run = RunContext { repo, report, tested, base, junit, is_confined: false, progress };
        results = evidence::run(&run, &required_tests)?;
        if report.policy.proof.red == Strictness::Block {
            red::run(&run, &head, &mut results.test_runs)?;
        }
        // No earlier result is trusted here, since a receipt can be forged.
        strength::run(&run, &judged.landed, &|_| None, &mut results)?;
        // The receipt is for `status` and the hooks. This verdict does not depend on it.
        if let Err(error) = run.save_receipt(project, &results) {
            log::debug!("no receipt is saved: {error}");
        }
    }
    Ok((second.judge_with(&FreshResults(&results, LandedScope::Affected))?, results.test_runs))
}
