//! `mcp`, `agents install` and the Stop hook.

#[cfg(feature = "serve")]
mod approval;
#[cfg(feature = "serve")]
mod client;
mod install;
#[cfg(feature = "serve")]
mod questions;
#[cfg(feature = "serve")]
mod schemas;
mod stop;
#[cfg(feature = "serve")]
mod tools;
