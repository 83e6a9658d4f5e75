//! GitHub Actions: a workflow command for each finding, and the job summary.

use accord_gate::Severity;

use super::markdown;
use super::report::{CiFinding, CiReport};
use crate::render::escape::{Syntax, is_unsafe};

/// GitHub drops a step's summary whole if it is over 1 MiB. The rest is left to the step.
const SUMMARY_BYTES: usize = 900 * 1024;

/// The workflow commands that put each finding on its line of the pull request.
pub(crate) fn annotations(report: &CiReport) -> String {
    report.findings.iter().map(annotation).collect()
}

fn annotation(finding: &CiFinding) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let place = finding.place.as_ref().map_or_else(String::new, |place| {
        let file = escape_data(&place.exact_path).replace(':', "%3A").replace(',', "%2C");
        format!("file={},line={},", file.replace(is_unsafe, "\u{fffd}"), place.line)
    });
    let message = Syntax::Plain
        .escape_runner_commands(&format!("{}\nhelp: {}", finding.message, finding.help));
    format!("::{command} {place}title={}::{}\n", finding.code, escape_data(&message))
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

/// The Markdown for the job summary, cut off where it would be too long.
pub(crate) fn summary(report: &CiReport) -> String {
    // What the step wrote before may not end its line.
    let mut text = "\n".to_owned();
    for part in markdown::parts(report) {
        if text.len() + part.len() > SUMMARY_BYTES {
            return text
                + "\nThe rest is too long for a job summary. `--report html=FILE` has all of \
                   it.\n";
        }
        text += &part;
    }
    text
}
