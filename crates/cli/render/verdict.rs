//! The gate's verdict as text.

use accord_gate::{Report, Verdict};
use accord_project::GateResult;
use owo_colors::OwoColorize;

use super::escape::sanitize;
use super::finding::describe_findings;
use super::long_report;

/// How much of a long report is shown.
#[derive(Clone, Copy)]
pub(crate) enum Length {
    Whole,
    /// A part, with how to see the rest.
    Cut,
    /// The same, for a hook. By then the change may not be checked out.
    CutInHook,
}

impl Length {
    pub(crate) fn findings(self, report: &Report) -> String {
        match self {
            Self::Whole => describe_findings(&report.findings),
            Self::Cut => long_report::describe(report, "add `--long` to see them"),
            Self::CutInHook => long_report::describe(
                report,
                "`accord gate --long` on the change's branch shows all",
            ),
        }
    }
}

/// The findings, the verdict, and what to do next.
pub(crate) fn describe_verdict(result: &GateResult, length: Length) -> String {
    let report = &result.report;
    let mut text = length.findings(report) + &verdict_line(result) + "\n";
    for task in report.expectations.iter().filter(|task| !task.focus.is_empty()) {
        let ids: Vec<&str> = task.focus.iter().map(|id| id.as_str()).collect();
        text += &sanitize(format_args!("Focus for {}: {}", task.task, ids.join(", ")));
        text += "\n";
    }
    if let Some(first) = report.findings.iter().find(|finding| finding.is_error()) {
        let branch = result.branches.first().filter(|_| matches!(length, Length::CutInHook));
        let branch = branch.filter(|name| !report.policy.gate.protected.matches_branch(name));
        let place =
            branch.map(|name| format!(" on the branch {},", sanitize(name))).unwrap_or_default();
        text += &format!(
            "Next step:{place} follow each help line above; `accord explain {}` says more.\n",
            first.code
        );
    }
    text
}

/// The verdict and its summary, then the notice about tests that nobody ran.
pub(crate) fn verdict_line(result: &GateResult) -> String {
    let verdict = match result.report.verdict() {
        verdict @ Verdict::Pass => verdict.green().bold().to_string(),
        verdict @ Verdict::ConditionalPass => verdict.yellow().bold().to_string(),
        verdict @ Verdict::Blocked => verdict.red().bold().to_string(),
    };
    let caveat = result.not_run_notice().map(|line| format!("\n{line}")).unwrap_or_default();
    format!("{verdict}: {}{caveat}", sanitize(result.summary()))
}
