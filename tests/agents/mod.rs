//! `mcp`, `agents install` and the Stop hook.

#[cfg(feature = "serve")]
mod client;
mod install;
#[cfg(feature = "serve")]
mod questions;
mod stop;
#[cfg(feature = "serve")]
mod tools;
