//! One function per user action. The terminal calls these and renders what they return.
//!
//! Internal to `cargo-accord`: this API changes without notice.

pub mod agents;
pub mod allow;
pub mod approval;
mod batch;
pub mod bundle;
mod cache;
pub mod ci;
pub mod decide;
pub mod doctor;
pub mod draft;
mod error;
pub mod expect;
pub mod gate;
pub mod generate;
mod hearing;
pub mod hooks;
pub mod import;
pub mod init;
mod lines;
pub mod new;
mod policy;
mod program;
mod project;
pub mod prove;
pub mod relink;
pub mod retire;
mod revert;
pub mod review;
mod runners;
mod signing;
pub mod spec;
pub mod status;
pub mod stubs;
mod task_id;
mod templates;
pub mod trace;
pub mod try_it;
pub mod validator;
mod workspace;

pub use accord_git::Oid;
pub use accord_git::hooks::Scripts;
pub use error::{Error, Fault, Result, Warning};
pub use hearing::Judgement;
pub use project::{Assets, Project};
