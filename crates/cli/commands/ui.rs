use std::io::Write;
use std::path::PathBuf;

use accord_project::{Error, Result};
use accord_serve::web::{Options, Server};
use serde_json::json;

use super::Context;
use crate::assets::{ASSETS, PAGES};
use crate::output::Exit;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord ui                             open the link that it prints
  accord ui --port 4870 --format json   one line with the link, for a program

It listens on 127.0.0.1 only. Whoever has the link decides in your name.")]
pub(crate) struct Args {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value = "0")]
    port: u16,
    /// The SSH key to sign with [default: git's user.signingkey, where a signature is needed]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

pub(super) fn run(Args { port, key }: Args, context: &Context) -> Result<Exit> {
    // In full, since a decision may be made in a run's worktree.
    let found = |key: PathBuf| {
        context.folder.join(&key).canonicalize().map_err(|error| {
            let message = format!("cannot sign with {}: {error}", key.display());
            Error::cannot(message, "give an SSH private key, or a public one that ssh-agent holds")
        })
    };
    let folder = context.folder.clone();
    let key = key.map(found).transpose()?;
    let server = Server::bind(Options { folder, assets: &ASSETS, pages: PAGES, port, key })?;
    let out = &context.out;
    let url = server.url();
    // One line, since a program reads it while the server goes on.
    let line = if out.is_json() { json!({ "schema": 1, "url": url }).to_string() } else { url };
    out.document(&(line + "\n"));
    let _ = std::io::stdout().flush();
    out.say("Open this link in a browser. Ctrl-C ends the page; runs go on without it.");
    server.serve().map(|()| Exit::Fine)
}
