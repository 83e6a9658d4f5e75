//! The gate's verdict.

use accord_gate::{Report, Severity, Verdict};
use accord_project::GateResult;
use owo_colors::OwoColorize;
use serde::Serialize;

use super::{count, findings, safe};

/// The JSON of `gate`.
#[derive(Serialize)]
pub(crate) struct Json<'a> {
    verdict: Verdict,
    base: Option<String>,
    head: Option<String>,
    #[serde(flatten)]
    report: &'a Report,
}

impl<'a> From<&'a GateResult> for Json<'a> {
    fn from(judgement: &'a GateResult) -> Self {
        Self {
            verdict: judgement.report.verdict(),
            base: judgement.base.map(|id| id.to_string()),
            head: judgement.head.map(|id| id.to_string()),
            report: &judgement.report,
        }
    }
}

/// The findings, the verdict, and what to do next.
pub(crate) fn verdict(judgement: &GateResult) -> String {
    let report = &judgement.report;
    let mut text = findings(&report.findings) + &summary(judgement) + "\n";
    for task in report.expectations.iter().filter(|task| !task.focus.is_empty()) {
        let ids: Vec<&str> = task.focus.iter().map(|id| id.as_str()).collect();
        text += &safe(format_args!("Focus for {}: {}", task.task, ids.join(", ")));
        text += "\n";
    }
    if let Some(first) = report.findings.iter().find(|finding| finding.is_error()) {
        text += &format!(
            "Next step: follow each help line above; `accord explain {}` says more.\n",
            first.code
        );
    }
    text
}

/// The verdict and how much it rests on. What nobody ran gets a line of its own.
pub(crate) fn summary(judgement: &GateResult) -> String {
    let verdict = match judgement.report.verdict() {
        verdict @ Verdict::Pass => verdict.green().bold().to_string(),
        verdict @ Verdict::ConditionalPass => verdict.yellow().bold().to_string(),
        verdict @ Verdict::Blocked => verdict.red().bold().to_string(),
    };
    let caveat = not_run(&judgement.report).map(|line| format!("\n{line}")).unwrap_or_default();
    format!("{verdict}: {}{caveat}", safe(grounds(judgement)))
}

pub(super) fn not_run(report: &Report) -> Option<String> {
    let number = Some(report.checked.not_run).filter(|number| *number > 0)?;
    Some(format!(
        "Not run: this rests on {} that the gate has not seen pass on this code; `accord gate --prove` \
         runs {}.",
        count(number, "test or check", "tests or checks"),
        if number == 1 { "it" } else { "them" }
    ))
}

pub(super) fn grounds(judgement: &GateResult) -> String {
    let report = &judgement.report;
    let checked = &judgement.report.checked;
    let of = |severity| {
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
        (of(Severity::Error), "error", "errors"),
        (of(Severity::Warning), "warning", "warnings"),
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
    let compared = match (checked.files, &judgement.against) {
        (Some(files), against) => format!(
            "{} changed against {}",
            count(files, "file", "files"),
            against.as_deref().unwrap_or("the base")
        ),
        (None, Some(against)) if judgement.is_shallow => format!(
            "this shallow clone has no merge base with {against} (`git fetch --unshallow` gets \
             it), so all was judged"
        ),
        (None, Some(against)) => {
            format!("there is no merge base with {against} here, so all was judged")
        }
        (None, None) => "with no base to compare with, all was judged".into(),
    };
    let lenient = if report.verdict() == Verdict::Blocked && !report.refuses() {
        "mode is \"report\", so nothing is refused"
    } else {
        ""
    };
    let parts: Vec<&str> = [&problems, &looked_at, &compared, lenient]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect();
    parts.join("; ")
}
