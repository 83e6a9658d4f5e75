//! Works with a coding agent that a person drives: registers accord in its settings, answers its
//! Stop hook, and keeps its questions.

mod block;
pub mod claims;
mod denials;
mod entry;
mod guide;
mod install;
mod json;
pub mod questions;
mod record_file;
mod registration;
pub mod stop;
mod toml;
mod unfinished;

pub use guide::GUIDE;
pub use install::{ChangedFile, FileChange, Installed, install, uninstall};
pub use registration::Agent;
pub use stop::enclosing_run;
