//! Confines a command, so that it can read what the user can and write only where it is let.
//!
//! A [`Sandbox`] turns a command into one that starts this program again with a hidden subcommand,
//! under bubblewrap or `sandbox-exec` where those are used. That subcommand, [`enter`], applies
//! Landlock if it is told to, and then becomes the command.

mod access;
mod bubblewrap;
mod caches;
mod confine;
mod detect;
mod enter;
#[cfg(target_os = "linux")]
mod landlock;
mod seatbelt;

pub use confine::{Mechanism, Sandbox};
pub use detect::{Support, detect};
pub use enter::{Entry, enter};
