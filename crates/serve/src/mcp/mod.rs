//! `accord mcp`: tools for agents, over stdio. None of them lets the agent decide.
//!
//! To add a tool, implement `Tool` for a struct of its arguments and list it in `server.rs`. The
//! doc comments on the arguments are what the agent reads.

mod approval;
mod questions;
mod reading;
mod server;
mod tool;
mod writing;

pub use server::serve;
