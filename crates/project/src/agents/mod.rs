//! Coding agents that a person drives: registering accord with them, their Stop hook, and what
//! they ask.

mod guide;
mod install;
mod json;
mod local;
pub mod questions;
mod registration;
pub mod stop;
mod toml;
mod unfinished;

pub use guide::GUIDE;
pub use install::{ChangedFile, FileChange, Installed, install, uninstall};
pub use registration::Agent;

/// The run whose agent started this process, if one did.
pub fn enclosing_run() -> Option<String> {
    std::env::var("ACCORD_RUN").ok().filter(|run| !run.is_empty())
}
