//! Internal to cargo-accord: the approval page and the MCP server. The only async code.

pub mod mcp;
pub mod web;
