//! The JSON of `agents`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::agents::Installed;
use crate::agents::questions::Question;

/// The result of `agents install`.
#[derive(Serialize, JsonSchema)]
pub struct AgentsInstallOutput<'a> {
    #[serde(flatten)]
    installed: &'a Installed,
    /// For each agent, what to do the first time that it is used.
    notes: Vec<&'static str>,
}

impl<'a> From<&'a Installed> for AgentsInstallOutput<'a> {
    fn from(installed: &'a Installed) -> Self {
        Self { installed, notes: installed.agents.iter().map(|agent| agent.first_use()).collect() }
    }
}

/// The result of `agents answer`.
#[derive(Serialize, JsonSchema)]
pub struct AgentAnswerOutput<'a> {
    /// The question, with its answer.
    pub question: &'a Question,
}
