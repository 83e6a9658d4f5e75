//! A verdict's summary in words, which the terminal, the CI reports and the page share.

use accord_formats::count;
use accord_gate::{Severity, Verdict};

use crate::GateResult;

impl GateResult {
    /// Says how many cited tests the verdict takes on trust. `None` if there are none.
    pub fn not_run_notice(&self) -> Option<String> {
        let number = Some(self.report.checked.not_run).filter(|number| *number > 0)?;
        Some(format!(
            "Not run: this rests on {} that the gate has not seen pass on this code; `accord gate --prove` \
         runs {}.",
            count(number, "test or check", "tests or checks"),
            if number == 1 { "it" } else { "them" }
        ))
    }

    /// How many problems the gate found, what it checked, and what it compared with.
    pub fn summary(&self) -> String {
        let report = &self.report;
        let checked = &report.checked;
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
        let compared = match (checked.files, &self.against) {
            (Some(files), against) => format!(
                "{} changed against {}",
                count(files, "file", "files"),
                against.as_deref().unwrap_or("the base")
            ),
            (None, Some(against)) if self.is_shallow => format!(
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
}
