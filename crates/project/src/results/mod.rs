//! The public JSON of the actions whose own result is not printed as it is.
//!
//! The command line, the MCP tools and the web page serialize these types, and the files in
//! `schemas/` are generated from them. The names and the order of their fields are a contract with
//! users, and their doc comments become the schemas' descriptions.

mod agents;
mod codes;
mod criteria;
mod decisions;
mod envelope;
mod gate;
mod plans;
mod prove;
mod reviews;
mod setup;
mod wishes;

pub use agents::{AgentAnswerOutput, AgentsInstallOutput};
pub use codes::{CodeListOutput, CodeOutput};
pub use criteria::{CriterionEditOutput, CriterionOutput, SpecCheckOutput};
pub use decisions::{AllowOutput, DecisionOutput, RetireOutput};
pub use envelope::{Either, ErrorDetail, ErrorOutput, NamedSchema, Versioned, schema_of};
pub use gate::{GateOutput, GateVerdict};
pub use plans::PlanListOutput;
pub use prove::{ProveOutput, needs_by_target};
pub use reviews::{ReviewListOutput, ReviewResolveOutput, ReviewSubmitOutput, review_route};
pub use setup::{
    DoctorOutput, HookOutput, HooksChangeOutput, HooksRecoverOutput, HooksStatusOutput, InitOutput,
};
pub use wishes::{TaskWishesOutput, WishOverrideOutput, WishSyncOutput, WishesOutput};
