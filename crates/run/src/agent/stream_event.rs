//! What a line of an agent CLI's output means, whichever CLI printed it.

use accord_engine::Usage;

use super::action::Action;

/// One thing that a line says.
pub(super) enum StreamEvent {
    /// The agent has used a tool.
    Did(Action),
    /// Something to show to a person who watches.
    Note(String),
    /// The agent goes on, so what it said before is not its answer.
    Working,
    /// A message from the agent.
    Said(String),
    /// Usage to add, unless the last one had the same ID.
    Used { id: Option<String>, usage: Usage },
    /// The usage of the whole call.
    UsedInAll(Usage),
    /// An error from which the CLI may recover.
    Warning(String),
    /// The last message is the answer if the CLI now exits cleanly.
    MayBeDone,
    /// The last message is the answer.
    Done,
    /// The call has failed, for this reason.
    Failed(String),
    /// The CLI has stopped at its limit of cost.
    OverBudget,
}
