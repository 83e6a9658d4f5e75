//! `accord spec check` asks whether specs are sound, and not whether they are finished.

use crate::findings::InSpecCheck;
use crate::{GateInput, ReadError, ReportData, Selection, Severity};

/// Hides or softens what is no fault in a sound spec, and adds how each differs from its PRD.
pub(crate) fn apply(case: &GateInput<'_>, report: &mut ReportData) -> Result<(), ReadError> {
    let Selection::CheckSpecs(specs) = case.selection else { return Ok(()) };
    report.findings.retain(|finding| finding.code.in_spec_check() != InSpecCheck::Hide);
    for finding in &mut report.findings {
        if finding.code.in_spec_check() == InSpecCheck::Warn {
            finding.severity = Severity::Warning;
        }
    }
    for path in specs {
        report.findings.extend(crate::prd::drift(case.head, path)?);
    }
    Ok(())
}
