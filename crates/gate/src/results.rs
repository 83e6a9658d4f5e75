//! What the result of a test or check means for the work that cites it.

use std::collections::BTreeSet;

use accord_formats::config::Strictness;
use accord_formats::{one_line, shortened};

use crate::{
    CitedBy, ClaimedBy, Code, Finding, GateInput, NotRun, Outcome, Place, Proof, ReadError,
    ReportData, RequiredTest, Rerun, Severity, Target, TestRun,
};

/// What is wrong with the result for `need`. With `may_lack`, having none is no fault.
pub(crate) fn demand(
    case: &GateInput<'_>,
    need: &RequiredTest,
    place: &dyn Fn() -> Place,
    may_lack: bool,
) -> Result<Option<Finding>, ReadError> {
    let Some(trials) = case.trials() else { return Ok(None) };
    let finding = |code, what: &str, help| cites(need, code, place(), what, help);
    let prove = || format!("run it: {}", command_for(case, need));
    let is_from_earlier =
        need.claim == ClaimedBy::Landed && matches!(case.proof, Proof::Receipts(_));
    Ok(match trials.trial(need)? {
        Err(_) if may_lack => None,
        Ok(trial) if may_lack && is_from_earlier && !trial.is_of_the_code() => None,
        Err(NotRun::Never) => {
            Some(finding(Code::ProofMissing, "has not been run on this code", prove()))
        }
        Err(NotRun::Stale(path)) => {
            let what = format!("was last run on other code: {path} differs");
            Some(finding(Code::ProofStale, &what, prove()))
        }
        Ok(TestRun { outcome: Outcome::Passed, passed_before, rerun, .. }) => {
            let wants_red = need.target.file().is_some()
                && need.claim != ClaimedBy::Landed
                && matches!(need.owner, CitedBy::Criterion { is_new: true, .. });
            let red_blocks = case.policy.proof.red == Strictness::Block;
            match passed_before.filter(|_| wants_red) {
                Some(true) => {
                    let help = "make it check what the change adds; if it guards behaviour that \
                                was there, tag its scenario `@guard`";
                    let severity = if red_blocks { Severity::Error } else { Severity::Warning };
                    Some(
                        finding(Code::TestNeverRed, "passes without the change too", help.into())
                            .with_severity(severity),
                    )
                }
                None if wants_red && red_blocks && !may_lack => Some(finding(
                    Code::ProofMissing,
                    "has not been run without the change",
                    format!("{} --red", prove()),
                )),
                _ => (rerun == Some(Rerun::PassesOnRetry)).then(|| {
                    let help = "find out what it depends on besides the code".into();
                    finding(Code::TestFlaky, "failed once, and passed on a retry", help)
                }),
            }
        }
        Ok(trial) => {
            let code = match trial.outcome {
                Outcome::Failed => Code::TestFailed,
                Outcome::TimedOut => Code::TestTimedOut,
                _ => Code::TestNotRun,
            };
            let said = shortened(&one_line(&trial.output), 300);
            Some(failure(case, need, &trial, (code, place()), &trial.outcome.to_string(), &said))
        }
    })
}

/// The finding for a result that passes, and is outside the budget of `need`.
pub(crate) fn over_budget(
    case: &GateInput<'_>,
    need: &RequiredTest,
    place: &dyn Fn() -> Place,
) -> Result<Option<Finding>, ReadError> {
    let Some((trials, budget)) = case.trials().zip(need.budget.as_ref()) else { return Ok(None) };
    let Ok(trial) = trials.trial(need)? else { return Ok(None) };
    let (code, what, said) = match budget.measure(&trial.output) {
        Ok(measured) if measured.is_within => return Ok(None),
        Ok(measured) => (Code::OverBudget, "is outside the budget", measured.value),
        Err(cause) => (Code::MeasurementUnclear, "gave no clear number for", cause),
    };
    Ok(Some(failure(case, need, &trial, (code, place()), &format!("{what} {budget}"), &said)))
}

fn failure(
    case: &GateInput<'_>,
    need: &RequiredTest,
    trial: &TestRun,
    (code, place): (Code, Place),
    what: &str,
    said: &str,
) -> Finding {
    let said = if said.is_empty() { String::new() } else { format!(": {said}") };
    let run = command_for(case, need);
    let rerun = trial.rerun;
    let mend = format!("mend it, then run it: {run}");
    let (code, what, help) = match rerun.filter(|_| need.claim == ClaimedBy::Landed) {
        Some(Rerun::FailsOnBase) if case.limiting_change().is_some() => (
            Code::AlreadyFailing,
            format!("{what} on the base too"),
            "it is not this change's fault; mend it in a change of its own".into(),
        ),
        Some(Rerun::FailsOnBase) => (code, format!("{what} on the base too"), mend),
        Some(Rerun::PassesOnBase) => (
            code,
            format!("passed on the base and now {what}"),
            format!("mend the code, then run `{run}`{}", need.owner.way_to_change()),
        ),
        _ => (code, what.to_owned(), mend),
    };
    cites(need, code, place, &(what + &said), help)
}

fn cites(need: &RequiredTest, code: Code, place: Place, what: &str, help: String) -> Finding {
    let RequiredTest { target, owner, claim, .. } = need;
    let owner = match claim {
        ClaimedBy::Landed => format!("the landed {}", owner.in_full()),
        _ => owner.to_string(),
    };
    Finding::new(code, place, format!("{owner} cites `{target}`, which {what}"), help)
}

fn command_for(case: &GateInput<'_>, need: &RequiredTest) -> String {
    match &need.owner {
        // Only a run for the whole change also tries the tests that it has edited.
        _ if need.claim == ClaimedBy::Landed && case.limiting_change().is_some() => {
            "accord prove".into()
        }
        CitedBy::Criterion { spec, .. } => format!("accord prove {}", spec.stem()),
        CitedBy::Wish { task, .. } => format!("accord prove {task}"),
    }
}

/// How many tests and checks a pass rests on that have not run on the judged code.
pub(crate) fn count_not_run(case: &GateInput<'_>, report: &ReportData) -> Result<usize, ReadError> {
    if report.is_blocked() {
        return Ok(0);
    }
    let mut not_run: BTreeSet<&Target> = BTreeSet::new();
    for need in report.needs.iter().chain(&report.replaced) {
        let has_run = match (case.proof, &need.claim) {
            (_, ClaimedBy::Open) => true,
            // It was demanded, or a person has accepted its lack.
            (_, ClaimedBy::New) if case.trials().is_some() => true,
            (Proof::Unchecked, _) => false,
            (Proof::Receipts(trials) | Proof::Fresh(trials), claim) => {
                trials.trial(need)?.is_ok_and(|trial| match trial.outcome {
                    Outcome::Passed => true,
                    // A failure counts as a run only where a finding tells of it.
                    Outcome::Failed | Outcome::TimedOut => case.trials().is_some(),
                    _ => matches!(claim, ClaimedBy::Replaced(_)),
                })
            }
        };
        not_run.extend((!has_run).then_some(&need.target));
    }
    Ok(not_run.len())
}
