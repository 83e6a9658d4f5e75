//! Why cited evidence does not count.

use accord_formats::spec::Evidence;

use super::required_test::CitedBy;
use super::test_run::Target;
use crate::findings::{Code, Finding, Place};

/// The reason why a piece of evidence does not count.
#[derive(Clone, Debug)]
pub(crate) struct EvidenceProblem {
    pub(crate) code: Code,
    /// Continues "AC-001 cites `x`, …".
    pub(crate) reason: String,
    pub(crate) help: String,
}

/// What a piece of evidence turns out to be: something to run, `None` for a file, or a problem.
pub(crate) type Resolution = Result<Option<Target>, EvidenceProblem>;

impl EvidenceProblem {
    /// The finding at `place` for the criterion or wish that cites `evidence`.
    pub(crate) fn into_finding(
        self,
        cited_by: &CitedBy,
        evidence: &Evidence,
        place: Place,
    ) -> Finding {
        let message = format!("{cited_by} cites `{evidence}`, {}", self.reason);
        Finding::new(self.code, place, message, self.help)
            .with_subject(cited_by.subject())
            .with_evidence(evidence)
    }
}

/// A result that says why evidence does not count.
pub(super) fn reject<T>(
    code: Code,
    reason: impl Into<String>,
    help: impl Into<String>,
) -> Result<T, EvidenceProblem> {
    Err(EvidenceProblem { code, reason: reason.into(), help: help.into() })
}
