//! The user's actions, one function each. The terminal, the MCP server and the page call these and
//! render what they return.
//!
//! A module imports only from those above it in this list:
//!
//! | Module | Job |
//! | --- | --- |
//! | `workspace` | Opening a repository, reading its settings, writing its files |
//! | [`judge`] | Asking the gate for a verdict |
//! | [`decisions`] | Recording what a person decides |
//! | [`author`] | Writing and editing documents |
//! | [`prove`] | Running the tests that documents cite |
//! | [`agents`] | Working with a coding agent that a person drives |
//! | [`inspect`] | Showing where the work stands |
//! | [`hooks`] | Installing and answering git's hooks |
//! | [`setup`] | `init` and `doctor` |
//! | [`results`] | The public JSON of the actions above |
//!
//! Internal to `cargo-accord`: this API changes without notice.

pub mod agents;
pub mod author;
pub mod decisions;
pub mod hooks;
pub mod inspect;
pub mod judge;
pub mod prove;
pub mod results;
pub mod setup;
mod workspace;

pub use accord_git::Oid;
pub use accord_git::hooks::Scripts;
pub use accord_prove::sandbox::{Entry as SandboxEntry, enter as enter_sandbox};
pub use judge::request::GateResult;
pub use workspace::caller::{AGENT_VARIABLES, Caller, Confirm};
pub use workspace::error::{Error, ErrorKind, Result, Warning};
pub use workspace::project::{Assets, Project};
