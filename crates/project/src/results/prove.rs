//! The JSON of `prove`.

use std::collections::BTreeMap;

use accord_formats::RepoPath;
use accord_formats::spec::Strength;
use accord_gate::{
    ClaimedBy, OldTest, Outcome, ReportData, RequiredTest, Rerun, Target, TestRun, WrongVersion,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::author::cite::Cited;
use crate::prove::{Proved, ProvenWish, StatusChange};

/// The result of `prove`.
#[derive(Serialize, JsonSchema)]
pub struct ProveOutput<'a> {
    /// Whether something ran, and nothing that it showed keeps the work from merging.
    passed: bool,
    results: Vec<TestOutput<'a>>,
    /// The merged tests that the change edits or drops, run as they were before it.
    old_tests: Vec<OldTestOutput<'a>>,
    /// The criteria whose evidence was tried on wrong versions of the change.
    strength: Vec<StrengthOutput>,
    /// What could not be run, and why.
    flaws: Vec<String>,
    /// The tests that were cited, because they are new and name their criteria.
    cited: &'a [Cited],
    /// The criteria whose status was changed.
    statuses: &'a [StatusChange],
    /// The wishes that have a proof of their own.
    wishes: &'a [ProvenWish],
    /// A file that changed while the tests ran. No result counts then.
    edited: Option<&'a RepoPath>,
}

impl<'a> From<&'a Proved> for ProveOutput<'a> {
    fn from(proved: &'a Proved) -> Self {
        let old_tests = proved.old.iter().map(|((target, _), run)| OldTestOutput {
            target: target.to_string(),
            result: OldTest::from_run(run),
            output: &run.output,
        });
        let strength =
            proved.strengths().into_iter().map(|(check, target, result)| StrengthOutput {
                criterion: check.cited_by.full_name(),
                target: target.to_string(),
                strength: result.strength(),
                message: result.to_string(),
                missed: result.missed().cloned(),
            });
        Self {
            strength: strength.collect(),
            passed: proved.has_passed(),
            results: TestOutput::list(&proved.report, &proved.test_runs),
            old_tests: old_tests.collect(),
            flaws: proved.problems(),
            cited: &proved.citations.cited,
            statuses: &proved.changes,
            wishes: &proved.wishes,
            edited: proved.edited.as_ref(),
        }
    }
}

/// A test or check that ran.
#[derive(Serialize, JsonSchema)]
pub(super) struct TestOutput<'a> {
    /// `PATH::TEST` or `check:NAME`.
    target: String,
    /// The criteria and wishes that cite it.
    #[serde(rename = "for")]
    cited_by: Vec<String>,
    outcome: Outcome,
    /// The command that ran it.
    command: &'a str,
    exit_code: Option<i32>,
    /// The end of what it printed, or why it did not run.
    output: &'a str,
    /// Whether it also passes against the code at `base_sha`. Null if that was not tried.
    passed_before: Option<bool>,
    /// For a merged test that failed, what running it again showed.
    rerun: Option<Rerun>,
}

impl<'a> TestOutput<'a> {
    pub(super) fn list(report: &ReportData, runs: &'a BTreeMap<Target, TestRun>) -> Vec<Self> {
        let required_tests = needs_by_target(report);
        let output = |(target, run): (&Target, &'a TestRun)| Self {
            target: target.to_string(),
            cited_by: citing_names(required_tests.get(target).map_or(&[], Vec::as_slice)),
            outcome: run.outcome,
            command: &run.command,
            exit_code: run.exit_code,
            output: &run.output,
            passed_before: run.passed_before,
            rerun: run.rerun,
        };
        runs.iter().map(output).collect()
    }
}

/// What the wrong versions showed about one criterion.
#[derive(Serialize, JsonSchema)]
struct StrengthOutput {
    /// `SPEC/AC-001`.
    criterion: String,
    /// The test or check whose result counts.
    target: String,
    strength: Strength,
    /// What that test does, in words.
    message: String,
    /// A wrong version that it passed on, if it noticed none.
    missed: Option<WrongVersion>,
}

/// A merged test, run in its old form against the new code.
#[derive(Serialize, JsonSchema)]
struct OldTestOutput<'a> {
    target: String,
    result: OldTest,
    output: &'a str,
}

/// The citations in `report`, grouped by the test or check that they name.
pub fn needs_by_target(report: &ReportData) -> BTreeMap<&Target, Vec<&RequiredTest>> {
    let mut required_tests = BTreeMap::<_, Vec<_>>::new();
    report
        .required_tests
        .iter()
        .for_each(|required| required_tests.entry(&required.target).or_default().push(required));
    required_tests
}

/// The names of the criteria and wishes behind `required_tests`. One that has merged is named with its spec
/// or task, since the change is about another.
fn citing_names(required_tests: &[&RequiredTest]) -> Vec<String> {
    let name = |required: &&RequiredTest| match required.claimed_by {
        ClaimedBy::Open | ClaimedBy::New => required.cited_by.to_string(),
        _ => required.cited_by.full_name(),
    };
    let mut names: Vec<String> = required_tests.iter().map(name).collect();
    names.dedup();
    names
}
