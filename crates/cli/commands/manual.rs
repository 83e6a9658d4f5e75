//! What is made from the command line's own definition: completions and man pages.

use std::io::Write;
use std::path::Path;

use accord_project::{Error, Result};
use clap::CommandFactory;
use serde_json::json;

use super::Context;
use crate::args::Cli;
use crate::output::Exit;
use crate::render::done;

pub(super) fn completions(shell: clap_complete::Shell) -> Exit {
    // Straight to stdout, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "accord", &mut script);
    let _ = std::io::stdout().write_all(&script);
    Exit::Fine
}

pub(super) fn man(folder: Option<&Path>, context: &Context) -> Result<Exit> {
    let Some(folder) = folder.map(|typed| context.typed_path(typed)) else {
        let _ = clap_mangen::Man::new(Cli::command()).render(&mut std::io::stdout());
        return Ok(Exit::Fine);
    };
    std::fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
        .map_err(|error| {
            let message = format!("cannot write to {}: {error}", folder.display());
            Error::cannot(message, "name a folder that you can write to")
        })?;
    context.out.result(&json!({ "folder": folder.to_string_lossy() }), || {
        done("Wrote", format_args!("a page for each command to {}", folder.display()))
    });
    Ok(Exit::Fine)
}
