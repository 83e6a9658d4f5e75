//! Refusals as plain text, for an agent or the journal.

use accord_gate::Finding;
use accord_project::Error;

pub(super) fn line(finding: &Finding) -> String {
    let Finding { place, message, help, .. } = finding;
    format!("{}:{}: {message}; {help}", place.path, place.line)
}

/// The error's message, and a line for each of its findings.
pub(super) fn with_causes(error: &Error) -> String {
    let causes = error.findings.iter().map(|finding| format!("\n- {}", line(finding)));
    format!("{}{}", error.message, causes.collect::<String>())
}
