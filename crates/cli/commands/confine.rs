//! `accord confine`, the hidden command with which accord starts another one in a sandbox.

use std::ffi::OsString;
use std::path::PathBuf;

use accord_project::{SandboxEntry, enter_sandbox};

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file to remove when the command starts
    #[arg(long, value_name = "FILE")]
    marker: PathBuf,
    /// Apply Landlock
    #[arg(long)]
    landlock: bool,
    /// A path that Landlock lets the command write to
    #[arg(long, value_name = "PATH")]
    write: Vec<PathBuf>,
    /// Have Landlock refuse connections
    #[arg(long)]
    offline: bool,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    words: Vec<OsString>,
}

/// Returns only if the command could not be started. The calling accord passes the cause on.
pub(crate) fn run(args: Args, context: &Context) -> Exit {
    let Args { marker, landlock, write, offline, words } = args;
    let writable = landlock.then_some(write);
    let error = enter_sandbox(&SandboxEntry { marker, writable, has_network: !offline, words });
    context.out.eprint(error.to_string());
    Exit::Error
}
