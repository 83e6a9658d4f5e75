//! One function per user action. The terminal calls these and renders what they return.
//!
//! Internal to `cargo-accord`: this API changes without notice.

pub mod agents;
pub mod author;
pub mod ci;
pub mod decisions;
pub mod hooks;
pub mod inspect;
pub mod judge;
pub mod prove;
pub mod setup;
mod workspace;

pub use accord_git::Oid;
pub use accord_git::hooks::Scripts;
pub use judge::request::GateResult;
pub use workspace::error::{Error, ErrorKind, Result, Warning};
pub use workspace::project::{Assets, Project};
