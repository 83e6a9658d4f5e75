//! GitHub Actions: a workflow command for each finding, and the job summary.

use accord_gate::Severity;

use super::markdown;
use super::sheet::{Entry, Sheet};
use super::text::Syntax;
use crate::render::is_unsafe;

/// GitHub drops a step's summary whole if it is over 1 MiB. The rest is left to the step.
const SUMMARY_BYTES: usize = 900 * 1024;

pub(crate) fn annotations(sheet: &Sheet) -> String {
    sheet.findings.iter().map(annotation).collect()
}

fn annotation(entry: &Entry) -> String {
    let command = match entry.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let place = entry.place.as_ref().map_or_else(String::new, |place| {
        let file = data(&place.exact_path).replace(':', "%3A").replace(',', "%2C");
        format!("file={},line={},", file.replace(is_unsafe, "\u{fffd}"), place.line)
    });
    let message = Syntax::Plain.defuse(&format!("{}\nhelp: {}", entry.message, entry.help));
    format!("::{command} {place}title={}::{}\n", entry.code, data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

pub(crate) fn summary(sheet: &Sheet) -> String {
    // What the step wrote before may not end its line.
    let mut text = "\n".to_owned();
    for part in markdown::parts(sheet) {
        if text.len() + part.len() > SUMMARY_BYTES {
            return text
                + "\nThe rest is too long for a job summary. `--report html=FILE` has all of \
                   it.\n";
        }
        text += &part;
    }
    text
}
