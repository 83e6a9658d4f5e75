//! The JSON of `import` when no plan is named.

use schemars::JsonSchema;
use serde::Serialize;

use crate::author::import::{Imported, Listed};

/// The plans that could be imported.
#[derive(Serialize, JsonSchema)]
pub struct PlanListOutput<'a> {
    /// Always empty, so that a script can read this field from every result of `import`.
    imported: &'a [Imported],
    plans: &'a [Listed],
}

impl<'a> PlanListOutput<'a> {
    /// Offers `plans`, none of which has been imported.
    pub fn new(plans: &'a [Listed]) -> Self {
        Self { imported: &[], plans }
    }
}
