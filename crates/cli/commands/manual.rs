//! What is made from the command line's own definition: completions and man pages.

use std::path::Path;

use accord_project::{Error, Result};
use clap::CommandFactory;
use serde_json::json;

use super::Context;
use crate::args::Cli;
use crate::output::{Exit, Output};
use crate::render::done;

pub(super) fn completions(shell: clap_complete::Shell, context: &Context) -> Exit {
    // The generators would offer hidden commands too.
    let all = Cli::command();
    let mut offered = clap::Command::new("accord")
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered, "accord", &mut script);
    print("script", &script, &context.out)
}

/// As it is, or as the one field of the JSON.
fn print(field: &str, bytes: &[u8], out: &Output) -> Exit {
    let text = String::from_utf8_lossy(bytes);
    if out.is_json() {
        out.result(&json!({ field: text }), String::new);
    } else {
        out.document(&text);
    }
    Exit::Fine
}

pub(super) fn man(folder: Option<&Path>, context: &Context) -> Result<Exit> {
    let Some(folder) = folder.map(|typed| context.typed_path(typed)) else {
        let mut page = Vec::new();
        // Writing to memory cannot fail.
        let _ = clap_mangen::Man::new(Cli::command()).render(&mut page);
        return Ok(print("page", &page, &context.out));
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
