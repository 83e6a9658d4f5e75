//! The JSON of the actions on a spec's criteria.

use accord_formats::spec::{CriterionStatus, Evidence};
use accord_formats::{CriterionId, RepoPath, Slug};
use accord_gate::{Coverage, Finding, ReportData, Severity, SpecReport};
use schemars::JsonSchema;
use serde::Serialize;

use super::decisions::DecisionOutput;
use crate::author::spec::EditedRow;

/// A criterion after it was set, waived or accepted.
#[derive(Serialize, JsonSchema)]
pub struct CriterionOutput {
    /// The slug of its spec.
    spec: Slug,
    /// The spec's file.
    path: RepoPath,
    id: CriterionId,
    status: Option<CriterionStatus>,
    /// The tests, checks and files that it cites.
    evidence: Vec<Evidence>,
}

impl From<&EditedRow> for CriterionOutput {
    fn from(edited: &EditedRow) -> Self {
        Self {
            spec: edited.slug.clone(),
            path: edited.path.clone(),
            id: edited.row.id,
            status: edited.row.status,
            evidence: edited.row.evidence.clone(),
        }
    }
}

/// The result of `spec check`.
#[derive(Serialize, JsonSchema)]
pub struct SpecCheckOutput<'a> {
    /// Whether no finding is an error.
    pub valid: bool,
    specs: &'a [SpecReport],
    /// Every criterion of those specs.
    #[serde(rename = "acceptanceCoverage")]
    acceptance_coverage: &'a [Coverage],
    findings: &'a [Finding],
}

impl<'a> From<&'a ReportData> for SpecCheckOutput<'a> {
    fn from(report: &'a ReportData) -> Self {
        Self {
            valid: !report.findings.iter().any(Finding::is_error),
            specs: &report.specs,
            acceptance_coverage: &report.acceptance_coverage,
            findings: &report.findings,
        }
    }
}

/// The result of `spec set`, `spec waive` and `spec accept`.
#[derive(Serialize, JsonSchema)]
pub struct CriterionEditOutput {
    #[serde(flatten)]
    criterion: CriterionOutput,
    /// Why the gate would not accept the claim. The edit was made, so these are warnings.
    pub findings: Vec<Finding>,
    /// Null for `spec set`, and if the decision was on record already.
    pub decision: Option<DecisionOutput>,
}

impl From<&EditedRow> for CriterionEditOutput {
    fn from(edited: &EditedRow) -> Self {
        let warnings = edited.findings.iter().map(|it| it.clone().with_severity(Severity::Warning));
        Self {
            criterion: edited.into(),
            findings: warnings.collect(),
            decision: edited.decision.as_ref().map(DecisionOutput::from),
        }
    }
}
