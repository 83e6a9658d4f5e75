//! What the result of a test or check means for the criterion or wish that cites it.

use std::collections::BTreeSet;

use accord_formats::config::Strictness;
use accord_formats::{one_line, shortened};

use crate::documents::ReadError;
use crate::evidence::{
    CitedBy, ClaimedBy, NotRun, Outcome, Proof, RequiredTest, Rerun, Target, TestRun,
};
use crate::findings::{Code, Finding, Place, Severity};
use crate::input::GateInput;
use crate::report::ReportData;

/// Whether a test or check must have a result for the judged code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResultIs {
    Required,
    /// A known failure is reported, and the lack of a result is not.
    Optional,
}

impl ResultIs {
    pub(crate) fn optional_if(is_optional: bool) -> Self {
        if is_optional { Self::Optional } else { Self::Required }
    }
}

/// Judges the result of one required test.
pub(crate) struct ResultChecker<'a> {
    pub(crate) input: &'a GateInput<'a>,
    pub(crate) required: &'a RequiredTest,
    /// Where it is cited. It is only worked out for a finding.
    pub(crate) place: &'a dyn Fn() -> Place,
}

impl ResultChecker<'_> {
    /// What is wrong with the result, if results count under this policy.
    pub(crate) fn judge(&self, result_is: ResultIs) -> Result<Option<Finding>, ReadError> {
        let Some(runs) = self.input.test_runs_for(&self.required.target) else { return Ok(None) };
        let is_optional = result_is == ResultIs::Optional;
        let is_landed_receipt = self.is_landed() && matches!(self.input.proof, Proof::Receipts(_));
        Ok(match runs.result_of(self.required)? {
            Err(_) if is_optional => None,
            Ok(run) if is_optional && is_landed_receipt && !run.tells_about_code() => None,
            Err(NotRun::Never) => {
                let what = "has not been run on this code";
                Some(self.finding(Code::ProofMissing, what, self.help_to_run()))
            }
            Err(NotRun::Stale(path)) => {
                let what = format!("was last run on other code: {path} differs");
                Some(self.finding(Code::ProofStale, &what, self.help_to_run()))
            }
            Ok(run) if run.outcome == Outcome::Passed => self.judge_pass(&run, result_is),
            Ok(run) => {
                let code = match run.outcome {
                    Outcome::Failed => Code::TestFailed,
                    Outcome::TimedOut => Code::TestTimedOut,
                    _ => Code::TestNotRun,
                };
                let output = shortened(&one_line(&run.output), 300);
                Some(self.failure(&run, code, &run.outcome.to_string(), &output))
            }
        })
    }

    /// The finding for a result that is outside the budget, or shows no number.
    pub(crate) fn judge_budget(&self) -> Result<Option<Finding>, ReadError> {
        let Some(runs) = self.input.test_runs_for(&self.required.target) else { return Ok(None) };
        let Some(budget) = &self.required.budget else { return Ok(None) };
        let Ok(run) = runs.result_of(self.required)? else { return Ok(None) };
        let (code, what, detail) = match budget.measure(&run.output) {
            Ok(measured) if measured.is_within => return Ok(None),
            Ok(measured) => (Code::OverBudget, "is outside the budget", measured.value),
            Err(cause) => (Code::MeasurementUnclear, "gave no clear number for", cause),
        };
        Ok(Some(self.failure(&run, code, &format!("{what} {budget}"), &detail)))
    }

    /// A test that passes may still be flaky, or pass without the change too.
    fn judge_pass(&self, run: &TestRun, result_is: ResultIs) -> Option<Finding> {
        let should_fail_before = !self.required.target.is_check()
            && !self.is_landed()
            && matches!(self.required.cited_by, CitedBy::Criterion { is_new: true, .. });
        let red_blocks = self.input.policy.proof.red == Strictness::Block;
        match run.passed_before {
            Some(true) if should_fail_before => {
                let help = "make it check what the change adds; if it guards behaviour that was \
                            there, end its requirement with `@guard`";
                let finding =
                    self.finding(Code::TestNeverRed, "passes without the change too", help);
                Some(if red_blocks { finding.with_severity(Severity::Error) } else { finding })
            }
            None if should_fail_before && red_blocks && result_is == ResultIs::Required => {
                let help = self.help_to_run() + " --red";
                Some(self.finding(Code::ProofMissing, "has not been run without the change", help))
            }
            _ => (run.rerun == Some(Rerun::PassesOnRetry)).then(|| {
                let help = "find out what it depends on besides the code";
                self.finding(Code::TestFlaky, "failed once, and passed on a retry", help)
            }),
        }
    }

    /// The finding for a run that went wrong. For landed evidence, it says how the base fared.
    fn failure(&self, run: &TestRun, code: Code, what: &str, detail: &str) -> Finding {
        let detail = if detail.is_empty() { String::new() } else { format!(": {detail}") };
        let command = self.prove_command();
        let fix = format!("fix it, then run it: {command}");
        match run.rerun.filter(|_| self.is_landed()) {
            Some(Rerun::FailsOnBase) if self.input.scoped_change().is_some() => self.finding(
                Code::AlreadyFailing,
                &format!("{what} on the base too{detail}"),
                "it is not this change's fault; fix it in a change of its own",
            ),
            Some(Rerun::FailsOnBase) => {
                self.finding(code, &format!("{what} on the base too{detail}"), fix)
            }
            Some(Rerun::PassesOnBase) => self.finding(
                code,
                &format!("passed on the base and now {what}{detail}"),
                format!(
                    "fix the code, then run `{command}`{}",
                    self.required.cited_by.help_to_change()
                ),
            ),
            Some(Rerun::PassesOnRetry) | None => {
                self.finding(code, &format!("{what}{detail}"), fix)
            }
        }
    }

    /// `what` continues "AC-001 cites `x`, which …".
    fn finding(&self, code: Code, what: &str, help: impl Into<String>) -> Finding {
        let cited_by = &self.required.cited_by;
        let name = if self.is_landed() {
            format!("the landed {}", cited_by.full_name())
        } else {
            cited_by.to_string()
        };
        let message = format!("{name} cites `{}`, which {what}", self.required.target);
        Finding::new(code, (self.place)(), message, help).with_subject(cited_by.subject())
    }

    fn is_landed(&self) -> bool {
        self.required.claimed_by == ClaimedBy::Landed
    }

    fn help_to_run(&self) -> String {
        format!("run it: {}", self.prove_command())
    }

    fn prove_command(&self) -> String {
        match &self.required.cited_by {
            // Only a run for the whole change also tries the tests that it has edited.
            _ if self.is_landed() && self.input.scoped_change().is_some() => "accord prove".into(),
            CitedBy::Criterion { spec, .. } => format!("accord prove {}", spec.stem()),
            CitedBy::Wish { task, .. } => format!("accord prove {task}"),
        }
    }
}

/// How many tests and checks a pass relies on that have not run on the judged code.
pub(crate) fn count_not_run(
    input: &GateInput<'_>,
    report: &ReportData,
) -> Result<usize, ReadError> {
    if report.is_blocked() {
        return Ok(0);
    }
    let mut not_run: BTreeSet<&Target> = BTreeSet::new();
    for required in report.required_tests.iter().chain(&report.replaced_tests) {
        let has_run = match (input.proof, &required.claimed_by) {
            (_, ClaimedBy::Open) => true,
            // It was demanded, or a person has accepted its lack.
            (_, ClaimedBy::New) if input.test_runs_for(&required.target).is_some() => true,
            (Proof::Unchecked, _) => false,
            (Proof::Receipts(runs) | Proof::Fresh(runs), claim) => {
                runs.result_of(required)?.is_ok_and(|test_run| match test_run.outcome {
                    Outcome::Passed => true,
                    // A failure counts as a run only where a finding tells of it.
                    Outcome::Failed | Outcome::TimedOut => input.test_runs().is_some(),
                    _ => matches!(claim, ClaimedBy::Replaced(_)),
                })
            }
        };
        not_run.extend((!has_run).then_some(&required.target));
    }
    Ok(not_run.len())
}
