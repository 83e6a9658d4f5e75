//! Runs all the evidence that a change rests on. A failure of landed evidence is tried again, and
//! compared with the base, so that a flaky or already broken test does not block the change.

use std::collections::{BTreeMap, BTreeSet};

use accord_gate::{ClaimedBy, Outcome, RequiredTest, Rerun, Target, TestRun};
use accord_git::Files;
use accord_prove::Job;
use accord_prove::sandbox::Sandbox;

use super::commands::{self, CommandResults};
use super::context::{RunContext, Tested};
use super::results::Results;
use super::scratch::ScratchRunner;
use super::suites::{self, stable_words};
use super::{old_tests, unrun};
use crate::Result;
use crate::workspace::sandbox;

/// The needs of landed work, by their target.
type Landed<'n> = BTreeMap<&'n Target, Vec<&'n RequiredTest>>;

/// Whether `test_run` is a failure for some landed document that cites `target`.
fn fails(landed: &Landed<'_>, target: &Target, test_run: &TestRun) -> bool {
    landed.get(target).is_some_and(|required_tests| {
        required_tests.iter().any(|required| !required.is_met_by(test_run))
    })
}

/// Runs each of `required_tests` once, whichever documents cite it.
pub(super) fn run(run: &RunContext<'_>, required_tests: &[&RequiredTest]) -> Result<Results> {
    let mut results = Results::default();
    let mut targets = BTreeSet::new();
    let mut landed = Landed::new();
    let mut replaced = BTreeMap::<Option<&str>, Vec<_>>::new();
    for &required in required_tests {
        if let Some(script) = run.report.unallowed_script(&required.target) {
            results.held.insert(required.target.clone(), script.clone());
        } else if let ClaimedBy::Replaced(version) = &required.claimed_by {
            let own = replaced.entry(version.commit.as_deref()).or_default();
            own.push((required.target.clone(), version.digest.clone()));
        } else {
            targets.insert(required.target.clone());
            if required.claimed_by == ClaimedBy::Landed {
                landed.entry(&required.target).or_default().push(required);
            }
        }
    }
    let mut ran = run_on_tested(run, &Vec::from_iter(targets), &landed)?;
    compare_with_base(run, &mut ran, &landed)?;
    let CommandResults { mut test_runs, by_suite } = ran;
    unrun::revoke_passes(run, &by_suite, |test| landed.contains_key(test), &mut test_runs)?;
    results.breaks_landed = test_runs.iter().any(|(target, test_run)| {
        fails(&landed, target, test_run)
            && test_run.tells_about_code()
            && test_run.rerun != Some(Rerun::FailsOnBase)
    });
    for (commit, tests) in replaced {
        let base = commit.and_then(|hex| run.repo.parse_oid(hex)).or(run.base);
        results.old.extend(old_tests::run(&RunContext { base, ..*run }, &tests, &test_runs)?);
    }
    Ok(Results { test_runs, ..results })
}

/// Whether `target` can be run again. A result from a `--junit` report cannot.
fn can_rerun(run: &RunContext<'_>, target: &Target) -> bool {
    run.junit.is_none() || !target.is_reported()
}

fn run_on_tested(
    run: &RunContext<'_>,
    targets: &[Target],
    landed: &Landed<'_>,
) -> Result<CommandResults> {
    let policy = &run.report.policy;
    let junit = run.junit;
    let progress = run.progress;
    match run.tested {
        _ if targets.is_empty() => Ok(CommandResults::default()),
        Tested::Commit(commit) => {
            let runner = run.confine(ScratchRunner::at(run.repo, commit, progress)?)?;
            with_retry(run, |targets| runner.run(policy, junit, &[], targets), targets, landed)
        }
        Tested::WorkTree(root, _) => {
            let sandbox = &match run.is_confined {
                true => sandbox::for_checkout(run.repo, &policy.sandbox, root)?,
                false => Sandbox::OFF,
            };
            let job =
                Job { root, policy, junit, target_dir: None, time_limit: None, sandbox, progress };
            with_retry(run, |targets| commands::run(&job, "", targets), targets, landed)
        }
    }
}

/// Runs `targets`, and then once more the landed ones that failed.
fn with_retry(
    run: &RunContext<'_>,
    attempt: impl Fn(&[Target]) -> Result<CommandResults>,
    targets: &[Target],
    landed: &Landed<'_>,
) -> Result<CommandResults> {
    let mut ran = attempt(targets)?;
    let may_be_flaky = |(target, test_run): &(&Target, &TestRun)| {
        test_run.tells_about_code() && fails(landed, target, test_run) && can_rerun(run, target)
    };
    let again = Vec::from_iter(ran.test_runs.iter().filter(may_be_flaky).map(|(it, _)| it.clone()));
    if !again.is_empty() {
        (run.progress)("the landed evidence that failed, once more");
        let mut second = attempt(&again)?.test_runs;
        second.retain(|target, test_run| !fails(landed, target, test_run));
        second.values_mut().for_each(|test_run| test_run.rerun = Some(Rerun::PassesOnRetry));
        ran.test_runs.extend(second);
    }
    Ok(ran)
}

/// Whether the change may have taken this test out of its file. Its citation is then read as a
/// runner's own name, which the base's report need not have had either.
fn may_be_removed(run: &RunContext<'_>, target: &Target, now: &TestRun) -> Result<bool> {
    let (Target::Case { path: Some(path), .. }, Outcome::Absent, Some(base)) =
        (target, now.outcome, run.base)
    else {
        return Ok(false);
    };
    let tested = Files::of_commit(run.repo, run.commit()?)?;
    Ok(!tested.same_at(&Files::of_commit(run.repo, base)?, path)?)
}

/// Runs the landed evidence that failed on the base too, and notes in `rerun` how it did there.
fn compare_with_base(
    run: &RunContext<'_>,
    ran: &mut CommandResults,
    landed: &Landed<'_>,
) -> Result<()> {
    let CommandResults { test_runs, by_suite } = ran;
    let failing =
        test_runs.iter().filter(|(it, test_run)| fails(landed, it, test_run) && can_rerun(run, it));
    let failing: Vec<Target> = failing.map(|(target, _)| target.clone()).collect();
    if failing.is_empty() || !run.report.changes_work {
        return Ok(());
    }

    let has_runner = test_runs.iter().any(|(target, test_run)| {
        target.is_reported() && matches!(test_run.outcome, Outcome::Passed | Outcome::Failed)
    });
    let mut unclear = Vec::new();
    for (target, before) in run.run_on_base(&failing)? {
        let Some(now) = test_runs.get_mut(&target) else { continue };
        // A runner that is not installed fails on any code, and so shows nothing.
        let says_nothing = now.outcome == Outcome::Broken
            && if target.is_reported() { !has_runner } else { now.exit_code.is_none() };
        now.rerun = if !fails(landed, &target, &before) {
            Some(Rerun::PassesOnBase)
        } else if before.outcome != now.outcome
            || says_nothing
            || may_be_removed(run, &target, now)?
        {
            None
        } else if by_suite.contains(&target) {
            suites::compare(&target, &before, now)
        } else if stable_words(&before) == stable_words(now) {
            Some(Rerun::FailsOnBase)
        } else {
            unclear.push(target);
            None
        };
    }
    if unclear.is_empty() {
        return Ok(());
    }
    // These fail on the base with other output. Either the fault is another one, or a scratch
    // checkout lacks something. If the change fails in a scratch checkout just as it did before,
    // the checkout is sound.
    let runner = run.scratch(run.commit()?, "the change, to compare")?;
    for (target, control) in runner.run(&run.report.policy, None, &[], &unclear)?.test_runs {
        if let Some(now) =
            test_runs.get_mut(&target).filter(|now| stable_words(now) == stable_words(&control))
        {
            now.rerun = Some(Rerun::FailsOnBase);
        }
    }
    Ok(())
}
