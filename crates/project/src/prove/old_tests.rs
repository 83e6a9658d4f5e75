//! Runs the base's version of an edited test on the new code, to tell whether behaviour has
//! changed.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::{Digest, RepoPath};
use accord_gate::{Outcome, Rerun, Target, TestRun};
use accord_git::Files;
use accord_prove::TestResults;

use super::commands::CommandResults;
use super::context::RunContext;
use super::overlay::{self, Overlay};
use super::suites;
use crate::Result;

/// What programs say at run time where a compiler would have refused the test: a
/// name is gone, or a function takes other arguments.
const MISSING_NAMES: &[&str] = &[
    "NameError: name '",
    "ImportError: cannot import name",
    "ModuleNotFoundError: No module named",
    "' has no attribute '",
    "' object has no attribute '",
    "does not have the attribute '",
    "() missing ",
    "() got an unexpected keyword argument",
    " positional argument",
    " is not defined",
    " is not a function",
    " is not a constructor",
    "Cannot find module",
    " not found in '",
    "does not provide an export named",
    ": undefined: ",
    "[build failed]",
    "uninitialized constant",
    "undefined method",
    "undefined local variable or method",
    "wrong number of arguments",
    "unknown keyword",
    "Call to undefined",
    "Undefined constant",
    "Error: Class \"",
    "Too few arguments to",
];

const FAILED_ASSERTIONS: [&str; 3] = ["AssertionError", "Difference (", "expect(received)"];

/// Runs the old version of each test in `replaced`. `now` has the results of their current
/// versions.
pub(super) fn run(
    run: &RunContext<'_>,
    replaced: &[(Target, Digest)],
    now: &TestResults,
) -> Result<BTreeMap<(Target, Digest), TestRun>> {
    let Some(base) = run.base.filter(|_| !replaced.is_empty()) else { return Ok(BTreeMap::new()) };
    let targets = Vec::from_iter(BTreeSet::from_iter(replaced.iter().map(|(it, _)| it.clone())));
    let repo = run.repo;
    let commit = run.commit()?;
    let policy = overlay::unlocked(&run.report.policy);
    let cited: Vec<&RepoPath> = targets.iter().filter_map(Target::file).collect();
    let code = Files::of_commit(repo, commit)?;
    let tests = Files::of_commit(repo, base)?;
    let mut overlay = Overlay::new(repo, &code, &tests, &cited)?.for_newer_code(&cited);
    let runner = run.scratch(commit, "the change, with the tests that it edits as they were")?;
    let CommandResults { mut test_runs, by_suite } = overlay.run(&runner, &policy, &targets)?;
    // One missing export keeps a whole module from loading, and must not free all its tests.
    let is_unloaded =
        |test_run: &TestRun| test_run.outcome == Outcome::Broken || misses_a_name(test_run);
    let unloaded =
        test_runs.iter().filter(|(_, test_run)| is_unloaded(test_run)).map(|(it, _)| it.clone());
    let unloaded = Vec::from_iter(unloaded);
    let mut lenient = overlay.with_lenient_imports(&unloaded);
    if !lenient.is_empty() {
        let mut again = lenient.run(&runner, &policy, &unloaded)?.test_runs;
        // A linter may reject the edited file before any test runs.
        again.retain(|test, test_run| {
            !by_suite.contains(test) || suites::mentions(test, &test_run.output)
        });
        test_runs.extend(again);
    }
    drop(runner);
    // Other tests are back as they were too, and may fail rightly: a superseded one, for instance.
    for (test, test_run) in test_runs.iter_mut().filter(|(test, _)| by_suite.contains(test)) {
        if test_run.outcome == Outcome::Failed && suites::blames_others(test, &test_run.output) {
            test_run.outcome = Outcome::Passed;
        }
    }

    for (test, test_run) in &mut test_runs {
        // A whole command's output is of many tests, and one that misses a name frees no other.
        let has_other_failure = by_suite.contains(test)
            && FAILED_ASSERTIONS.iter().any(|sign| test_run.output.contains(sign));
        if misses_a_name(test_run) && !has_other_failure {
            test_run.outcome = Outcome::Broken;
        }
    }
    let failing = test_runs.iter().filter(|(_, test_run)| test_run.outcome != Outcome::Passed);
    let failing: Vec<Target> = failing.map(|(target, _)| target.clone()).collect();
    let before = if failing.is_empty() { TestResults::new() } else { run.run_on_base(&failing)? };
    let is_sound = before.values().all(|test_run| test_run.outcome == Outcome::Passed)
        || passes_in_scratch(run, &failing, now)?;
    for (target, before) in before {
        if let Some(test_run) = test_runs.get_mut(&target) {
            test_run.rerun = match before.outcome {
                Outcome::Passed => Some(Rerun::PassesOnBase),
                _ => is_sound.then_some(Rerun::FailsOnBase),
            };
        }
    }
    Ok(replaced
        .iter()
        .filter_map(|key| Some((key.clone(), test_runs.get(&key.0)?.clone())))
        .collect())
}

/// Whether a test failed because something that it uses is gone, and not on an assertion.
pub(super) fn misses_a_name(test_run: &TestRun) -> bool {
    // A function that now returns `None` has changed its behaviour, and the source that a runner
    // quotes is no part of the error.
    let mut lines = test_run
        .output
        .lines()
        .filter(|line| !line.contains("NoneType") && !line.contains("for nil"));
    let is_error = |line: &str| {
        !line.contains("AssertionError") && MISSING_NAMES.iter().any(|sign| line.contains(sign))
    };
    test_run.outcome == Outcome::Failed && lines.any(is_error)
}

/// Whether today's versions of `tests` pass in a scratch checkout as they did before. If not, the
/// checkout lacks something, and a failure there says nothing.
fn passes_in_scratch(run: &RunContext<'_>, tests: &[Target], now: &TestResults) -> Result<bool> {
    let passed = now.iter().filter(|(_, test_run)| test_run.outcome == Outcome::Passed);
    let mut controls: Vec<Target> = passed.map(|(target, _)| target.clone()).collect();
    if controls.iter().any(|control| tests.contains(control)) {
        controls.retain(|control| tests.contains(control));
    }
    if controls.is_empty() {
        return Ok(false);
    }
    let runner = run.scratch(run.commit()?, "the change, to compare")?;
    let test_runs = runner.run(&run.report.policy, None, &[], &controls)?.test_runs;
    Ok(test_runs.values().all(|test_run| test_run.outcome == Outcome::Passed))
}
