//! `ui`: starts the local web page.

use std::path::PathBuf;

use accord_os::RealPath;
use accord_project::results::Versioned;
use accord_project::{Error, Result, Warning};
use accord_serve::web::{Options, Server};

use crate::assets::{ASSETS, PAGES};
use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord ui                             open the link that it prints
  accord ui --port 4870 --format json   one line with the link, for a program

It listens on 127.0.0.1 only. Whoever has the link decides in your name.
A page that a coding agent started records no decisions.")]
pub(crate) struct Args {
    /// The port to listen on; 0 picks a free one, if it can the same as last time
    #[arg(long, value_name = "N", default_value = "0")]
    port: u16,
    /// The SSH key to sign with [default: git's user.signingkey, where a signature is needed]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

pub(crate) fn run(Args { port, key }: Args, context: &Context) -> Result<Exit> {
    // Absolute, since a decision may be made in a run's worktree.
    let resolve = |key: PathBuf| {
        context.folder.join(&key).real_path().map_err(|error| {
            let message = format!("cannot sign with {}", key.display());
            Error::invalid(message, "give an SSH private key, or a public one that ssh-agent holds")
                .because(error)
        })
    };
    let folder = context.folder.clone();
    let key = key.map(resolve).transpose()?;
    let caller = context.caller.page();
    let warning = caller.agent_variable().map(|variable| {
        Warning::new(
            format!(
                "a coding agent started this page ({variable} is set), so it records no decisions"
            ),
            "the person who decides runs `accord ui` in a terminal of their own",
        )
    });
    let server =
        Server::bind(Options { folder, assets: &ASSETS, pages: PAGES, port, key, caller })?;
    let out = &context.out;
    out.warn(warning.as_slice());
    let link = server.link();
    // One line, since a program reads it while the server goes on.
    let line = if out.is_json() {
        serde_json::to_string(&Versioned::new(link)).unwrap_or_default()
    } else {
        link.url
    };
    out.print_raw(&(line + "\n"));
    out.eprint("Open this link in a browser. Ctrl-C ends the page; runs go on without it.");
    server.serve().map(|()| Exit::Success)
}
