//! Findings that a person can let through with `accord allow`.

use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::{Digest, shortened};

use crate::documents::ReadError;
use crate::findings::{Code, Finding};
use crate::input::GateInput;
use crate::report::ReportData;

/// A finding that blocks unless a person has allowed it.
pub(crate) struct Allowable {
    pub(crate) finding: Finding,
    /// What an `allow` of it records.
    pub(crate) digest: Digest,
}

impl Allowable {
    /// `bound_to` says exactly what is allowed: if any of it changes, the decision ends.
    /// Stored decisions hold its digest, so a rule must keep giving the same values.
    pub(crate) fn new(finding: Finding, bound_to: &[&str]) -> Self {
        let digest = Digest::of([finding.code.as_str()].iter().chain(bound_to));
        Self { finding, digest }
    }

    /// The decision of this change that allows it.
    pub(crate) fn decision(&self, input: &GateInput<'_>) -> Result<Option<Decision>, ReadError> {
        let allows = |decision: &&Decision| match &decision.kind {
            DecisionKind::Allow { breaches } => breaches.contains(&self.digest),
            _ => false,
        };
        let decisions = input.new_decisions(&Subject::Path(self.finding.place.path.clone()))?;
        Ok(decisions.iter().rfind(allows).cloned())
    }

    /// Reports the finding, or else a note that says who has allowed it.
    pub(crate) fn report(
        self,
        input: &GateInput<'_>,
        report: &mut ReportData,
    ) -> Result<(), ReadError> {
        if let Some(decision) = self.decision(input)? {
            report.add(allowed_note(self.finding, &decision));
            return Ok(());
        }
        let help = format!(
            "{}, or have a person run: accord allow {} --reason \"…\"",
            self.finding.help, self.finding.place.path
        );
        report.add(Finding { help, ..self.finding.clone() });
        self.offer(report);
        Ok(())
    }

    /// Lets `accord allow` record a decision on it, and reports nothing.
    pub(crate) fn offer(self, report: &mut ReportData) {
        report.allowable.push((self.finding, self.digest));
    }
}

/// The note that takes the place of `refusal`, because `decision` lets it through.
pub(crate) fn allowed_note(refusal: Finding, decision: &Decision) -> Finding {
    let why = shortened(&decision.why, 120);
    let message = format!("{}; {} has allowed it: {why}", refusal.message, decision.who);
    let help = format!("the decision is in {}", decision.path());
    Finding::new(Code::Allowed, refusal.place, message, help).with_subject(refusal.subject)
}
