//! Internal to cargo-accord: the approval page and the MCP server. The only async code.

mod json;
pub mod mcp;
pub mod web;
