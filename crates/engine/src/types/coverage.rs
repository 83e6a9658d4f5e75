//! Whether each criterion of a run's spec is covered.

use accord_formats::spec::{CriterionStatus, Phase, Strength};
use accord_formats::{CriterionId, Slug};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// A row of the gate's `acceptanceCoverage`, with the fields that it had when the checks ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CoverageRow {
    /// The name of the criterion's spec.
    pub spec: Slug,
    /// The criterion's ID within that spec.
    pub id: CriterionId,
    /// What it asks for.
    pub requirement: String,
    /// Its status, unless the cell holds an unknown word.
    pub status: Option<CriterionStatus>,
    /// Whether it is done and all its evidence counts, or a person has waived it.
    pub covered: bool,
    /// What it cites.
    pub evidence: Vec<String>,
    /// The phase that delivers it.
    pub phase: Option<Phase>,
    /// Whether it is finished on the protected branch. Absent in an older run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "bool")]
    pub landed: Option<bool>,
    /// The spec that replaces it, or null. Absent in an older run.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub superseded_by: Option<Option<Slug>>,
    /// Whether its evidence notices a wrong version of the change, or null. Absent in an older run.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub strength: Option<Option<Strength>>,
    /// Fields that a later release has written. They are passed on unchanged.
    #[serde(flatten)]
    pub unknown_fields: serde_json::Map<String, serde_json::Value>,
}

/// Reads a field that is present as `Some`, even if it is null.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}
