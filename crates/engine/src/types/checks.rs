//! What the tests, the checks and the gate said of the work.

use accord_formats::{CriterionId, WishId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CoverageRow;

/// The result of the checks step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Checks {
    /// Each test and check that was run.
    pub results: Vec<CheckResult>,
    /// A row for each criterion of the run's spec.
    pub coverage: Vec<CoverageRow>,
    /// Whether a criterion that is due is not covered.
    pub is_incomplete: bool,
    /// The wishes that are not met and must be.
    pub focus: Vec<WishId>,
    /// A line for each thing that the gate refuses and an agent can fix.
    pub refusals: Vec<String>,
    /// A line for each criterion that rests only on an agent's word, such as a file that it cited.
    pub unproven: Vec<String>,
    /// A line for each review item that a person's approval would close.
    pub open_items: Vec<String>,
}

/// The result of one test or check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckResult {
    /// The name by which a person can skip it.
    pub name: String,
    /// The command that ran it.
    pub command: String,
    /// Whether it passed.
    pub passed: bool,
    /// False if its program could not be started.
    pub started: bool,
    /// Whether its failure keeps the work from approval.
    pub must_pass: bool,
    /// How long it took.
    pub millis: u64,
    /// The end of what it printed.
    pub output: String,
}

impl Checks {
    /// The checks that must pass and did not.
    pub fn failing(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|check| check.must_pass && !check.passed)
    }

    /// The IDs of the criteria that are not covered, including those of later phases.
    pub fn uncovered(&self) -> Vec<CriterionId> {
        self.coverage.iter().filter(|row| !row.covered).map(|row| row.id).collect()
    }

    /// Whether nothing here keeps the work from approval.
    pub fn is_green(&self) -> bool {
        self.failing().next().is_none()
            && !self.is_incomplete
            && self.focus.is_empty()
            && self.refusals.is_empty()
    }

    /// Lets the checks with these names fail.
    pub(crate) fn skip(&mut self, names: &[String]) {
        for check in &mut self.results {
            check.must_pass &= !names.contains(&check.name);
        }
    }

    /// Whether the same checks fail as in `earlier`, with the same output. Times and thread IDs
    /// differ on each run, and are left out.
    pub(crate) fn fails_as(&self, earlier: &Self) -> bool {
        let failures = |checks: &Self| -> Vec<(String, Vec<String>)> {
            let lines = |check: &CheckResult| {
                let mut lines: Vec<String> = check.output.lines().map(without_noise).collect();
                lines.sort();
                lines
            };
            checks.failing().map(|check| (check.name.clone(), lines(check))).collect()
        };
        self.failing().next().is_some() && failures(self) == failures(earlier)
    }
}

/// The line without durations, addresses and long numbers.
fn without_noise(line: &str) -> String {
    let is_noise = |word: &str| {
        let digits = word.chars().filter(char::is_ascii_digit).count();
        digits >= 4
            || (digits > 0
                && (word.contains('.') || word.trim_end_matches([')', ',', ';']).ends_with('s')))
    };
    line.split_whitespace().filter(|word| !is_noise(word)).collect::<Vec<_>>().join(" ")
}
