//! One module for each command. Each declares its flags, calls an action of `accord_project` or
//! `accord_run`, and prints the result. The doc comments on flags are the text of `--help`.

pub(crate) mod agents;
pub(crate) mod allow;
pub(crate) mod completions;
pub(crate) mod confine;
pub(crate) mod doctor;
pub(crate) mod expect;
pub(crate) mod explain;
mod flags;
pub(crate) mod gate;
pub(crate) mod hook;
pub(crate) mod hooks;
pub(crate) mod import;
pub(crate) mod init;
pub(crate) mod job;
pub(crate) mod manual;
#[cfg(feature = "serve")]
pub(crate) mod mcp;
pub(crate) mod new;
pub(crate) mod prove;
pub(crate) mod rename;
pub(crate) mod retire;
pub(crate) mod review;
pub(crate) mod runs;
pub(crate) mod schemas;
pub(crate) mod spec;
pub(crate) mod status;
#[cfg(feature = "serve")]
pub(crate) mod ui;
