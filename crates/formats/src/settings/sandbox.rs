//! The section `[sandbox]` of `accord.toml`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What confines the agents and checks of a run.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxSettings {
    /// Whether they are confined.
    pub mode: SandboxMode,
    /// More folders and files that they may write to. A path is absolute, starts with `~/`, or
    /// starts at the main checkout.
    pub writable: Vec<String>,
    /// Whether tests and checks may use the network. An agent always may, to reach its model.
    pub network: bool,
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self { mode: SandboxMode::Auto, writable: Vec::new(), network: true }
    }
}

/// Whether the agents and checks of a run are confined.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum SandboxMode {
    /// Never.
    Off,
    /// Where the system has a sandbox.
    Auto,
    /// Always. Where the system has no sandbox, nothing is run.
    Required,
}
