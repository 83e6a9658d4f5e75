//! The JSON of `gate`.

use std::collections::BTreeMap;

use accord_gate::{ReportData, Target, TestRun, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

use super::prove::TestOutput;
use crate::GateResult;

/// The verdict, and the commits that it is about.
#[derive(Serialize, JsonSchema)]
pub struct GateVerdict {
    verdict: Verdict,
    /// The commit that the change was compared with. Null if there is none.
    base: Option<String>,
    /// The commit that was judged. Null for the work tree.
    head: Option<String>,
}

impl From<&GateResult> for GateVerdict {
    fn from(result: &GateResult) -> Self {
        Self {
            verdict: result.report.verdict(),
            base: result.base.map(|id| id.to_string()),
            head: result.head.map(|id| id.to_string()),
        }
    }
}

/// The result of `gate`.
#[derive(Serialize, JsonSchema)]
pub struct GateOutput<'a> {
    #[serde(flatten)]
    verdict: GateVerdict,
    #[serde(flatten)]
    report: &'a ReportData,
    /// The tests and checks that ran. Present only with `--prove`.
    #[serde(skip_serializing_if = "Option::is_none")]
    results: Option<Vec<TestOutput<'a>>>,
}

impl<'a> GateOutput<'a> {
    /// `test_runs` is `None` unless the gate ran the tests itself.
    pub fn new(result: &'a GateResult, test_runs: Option<&'a BTreeMap<Target, TestRun>>) -> Self {
        let report = &result.report;
        let results = test_runs.map(|runs| TestOutput::list(report, runs));
        Self { verdict: result.into(), report, results }
    }
}
