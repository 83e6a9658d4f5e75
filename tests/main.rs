//! The real binary against real git. One test program, so that it is linked once.

// These tests are written in sh. On Windows, `.ci/packages` tries the binary.
#![cfg(unix)]
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod agents;
mod ci;
mod commands;
mod daily;
mod decisions;
mod docs;
mod gate;
mod hooks;
mod landed;
mod layout;
mod links;
mod prove;
mod robust;
mod run;
mod sandbox;
mod schemas;
#[cfg(feature = "serve")]
mod serve;
mod snapshots;
mod stored;
