//! The two servers: the web page of `accord ui`, and the MCP tools of `accord mcp`. This is the
//! only async code. Both call the same actions as the command line, and hold no rules.
//!
//! Internal to `cargo-accord`: this API changes without notice.

pub mod mcp;
pub mod web;
