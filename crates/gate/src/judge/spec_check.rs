//! `accord spec check` asks whether specs are sound, and not whether they are finished.

use crate::documents::ReadError;
use crate::findings::{InSpecCheck, Severity};
use crate::input::{GateInput, Selection};
use crate::report::ReportData;
use crate::rules::find_drift;

/// Hides or softens what is no fault in a sound spec, and adds how each differs from its PRD.
pub(super) fn adapt_to_spec_check(
    input: &GateInput<'_>,
    report: &mut ReportData,
) -> Result<(), ReadError> {
    let Selection::CheckSpecs(specs) = input.selection else { return Ok(()) };
    report.findings.retain(|finding| finding.code.in_spec_check() != InSpecCheck::Hide);
    for finding in &mut report.findings {
        if finding.code.in_spec_check() == InSpecCheck::Warn {
            finding.severity = Severity::Warning;
        }
    }
    for path in specs {
        report.findings.extend(find_drift(input.head, path)?);
    }
    Ok(())
}
