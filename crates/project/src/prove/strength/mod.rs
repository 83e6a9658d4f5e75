//! Runs the evidence of new criteria on wrong versions of the change, which it must notice.

mod change;
mod checkout;
mod compiler_output;
mod observe;
mod search;
mod test;

use std::collections::BTreeMap;

use accord_gate::{Obstacle, Outcome, StrengthCheck, Target, TestStrength, Tried};
use accord_git::Oid;
use accord_prove::TestResults;

use super::context::{RunContext, Tested};
use super::results::Results;
use crate::Result;

/// Fills in `strength` for the tests and checks of `results` that need it. `landed` are the states
/// of the protected branch. What `known` has for the same old code is not tried again.
pub(super) fn run(
    run: &RunContext<'_>,
    landed: &[Oid],
    known: &dyn Fn(&Target) -> Option<TestStrength>,
    results: &mut Results,
) -> Result<()> {
    let test_runs = &mut results.test_runs;
    let passes =
        |test: &Target| test_runs.get(test).is_some_and(|it| it.outcome == Outcome::Passed);
    let mut checks = Vec::from_iter(&run.report.strength_checks);
    checks.retain(|check| check.tests.iter().all(passes));
    let Some(base) = run.base.filter(|_| !checks.is_empty()) else { return Ok(()) };
    let base = newest_landed(run, base, landed)?;
    // A landed criterion came with an earlier change, which its spec's `base_sha` goes back to.
    let mut by_old_code = BTreeMap::<_, Vec<&StrengthCheck>>::new();
    for check in checks {
        let old = check.base_sha.as_ref().map(|hex| run.repo.commit_with_id(hex)).transpose()?;
        // A test that both kinds cite gets the result for the new criterion, which comes last.
        by_old_code.entry((old.is_none(), old.unwrap_or(Some(base)))).or_default().push(check);
    }
    for ((_, old), checks) in by_old_code {
        let old_code = old.map(|old| old.to_string()).unwrap_or_default();
        let cited = checks.iter().flat_map(|check| &check.tests);
        let mut found: BTreeMap<Target, TestStrength> = (cited.clone())
            .filter_map(|test| Some((test.clone(), known(test)?)))
            // What is installed or writable may have changed since.
            .filter(|(_, it)| {
                it.old_code == old_code && it.result != Tried::Unknown(Obstacle::FailsInScratch)
            })
            .collect();
        let so_far = found.iter().map(|(test, it)| (test.clone(), it.result.clone())).collect();
        let tried = match old {
            Some(old) => search::run(run, old, &checks, test_runs, so_far)?,
            None => {
                cited.map(|it| (it.clone(), Tried::Unknown(Obstacle::NoOldCode), None)).collect()
            }
        };
        for (test, result, survivor) in tried {
            found.insert(
                test,
                TestStrength { old_code: old_code.clone(), criteria: Vec::new(), result, survivor },
            );
        }
        record(&checks, found, test_runs);
    }
    Ok(())
}

/// Puts each strength into its test's result, for the criteria of `checks` that cite that test.
fn record(
    checks: &[&StrengthCheck],
    found: BTreeMap<Target, TestStrength>,
    test_runs: &mut TestResults,
) {
    for (test, mut strength) in found {
        let Some(test_run) = test_runs.get_mut(&test) else { continue };
        let citing = checks.iter().filter(|check| check.tests.contains(&test));
        strength.criteria.extend(citing.map(|check| check.criterion.clone()));
        strength.criteria.extend(test_run.strength.take().into_iter().flat_map(|it| it.criteria));
        strength.criteria.sort_by(|a, b| a.as_str().cmp(b.as_str()));
        strength.criteria.dedup();
        test_run.strength = Some(Box::new(strength));
    }
}

/// The last commit of the tested history that has landed. A local protected branch can be ahead of
/// `base`, and what was merged there is no part of the change.
fn newest_landed(run: &RunContext<'_>, mut base: Oid, landed: &[Oid]) -> Result<Oid> {
    let tip = match run.tested {
        Tested::Commit(commit) => Some(commit),
        Tested::WorkTree(..) => run.repo.head_commit()?,
    };
    for &state in landed {
        if let Some(tip) = tip.filter(|_| state != base)
            && let Some(fork) = run.repo.merge_base(state, tip)?
            && run.repo.contains(fork, base)?
        {
            base = fork;
        }
    }
    Ok(base)
}
