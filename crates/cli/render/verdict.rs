//! The gate's verdict as text.

use accord_gate::{Report, Severity, Verdict};
use accord_project::GateResult;
use owo_colors::OwoColorize;

use super::escape::sanitize;
use super::finding::describe_findings;
use super::long_report;
use super::text::count;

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
    let caveat = not_run_notice(&result.report).map(|line| format!("\n{line}")).unwrap_or_default();
    format!("{verdict}: {}{caveat}", sanitize(verdict_summary(result)))
}

/// Says how many cited tests the verdict takes on trust. `None` if there are none.
pub(super) fn not_run_notice(report: &Report) -> Option<String> {
    let number = Some(report.checked.not_run).filter(|number| *number > 0)?;
    Some(format!(
        "Not run: this rests on {} that the gate has not seen pass on this code; `accord gate --prove` \
         runs {}.",
        count(number, "test or check", "tests or checks"),
        if number == 1 { "it" } else { "them" }
    ))
}

/// How many problems the gate found, what it checked, and what it compared with.
pub(super) fn verdict_summary(result: &GateResult) -> String {
    let report = &result.report;
    let checked = &result.report.checked;
    let number_of = |severity| {
        report
            .findings
            .iter()
            .filter(|finding| finding.severity == severity && !finding.follows)
            .count()
    };
    let counted = |amounts: &[(usize, &str, &str)]| {
        let given = amounts
            .iter()
            .filter(|(number, ..)| *number > 0)
            .map(|(number, one, many)| count(*number, one, many));
        given.collect::<Vec<_>>().join(", ")
    };
    let problems = counted(&[
        (number_of(Severity::Error), "error", "errors"),
        (number_of(Severity::Warning), "warning", "warnings"),
    ]);
    let looked_at = counted(&[
        (checked.specs, "spec", "specs"),
        (checked.criteria, "criterion", "criteria"),
        (checked.tasks, "task", "tasks"),
        (checked.wishes, "wish", "wishes"),
        (checked.rechecked, "landed criterion", "landed criteria"),
        (checked.rechecked_wishes, "landed wish", "landed wishes"),
    ]);
    let looked_at = match checked.files {
        _ if !looked_at.is_empty() => format!("checked {looked_at}"),
        Some(_) => "no spec or task is in scope".into(),
        None => "no spec or task was found".into(),
    };
    let compared = match (checked.files, &result.against) {
        (Some(files), against) => format!(
            "{} changed against {}",
            count(files, "file", "files"),
            against.as_deref().unwrap_or("the base")
        ),
        (None, Some(against)) if result.is_shallow => format!(
            "this shallow clone has no merge base with {against} (`git fetch --unshallow` gets \
             it), so all was judged"
        ),
        (None, Some(against)) => {
            format!("there is no merge base with {against} here, so all was judged")
        }
        (None, None) => "with no base to compare with, all was judged".into(),
    };
    let report_mode = if report.verdict() == Verdict::Blocked && !report.refuses() {
        "mode is \"report\", so nothing is refused"
    } else {
        ""
    };
    let parts: Vec<&str> = [&problems, &looked_at, &compared, report_mode]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect();
    parts.join("; ")
}
