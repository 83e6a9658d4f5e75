//! `man`, which is generated from the definition of the command line.

use std::path::Path;

use accord_project::{Error, Result};
use clap::Command;
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::Context;
use crate::output::{Exit, Output};
use crate::render::status_line;

/// The result of `completions` and `man`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum ManualOutput {
    /// The completion script.
    Script(String),
    /// The main man page, in roff.
    Page(String),
    /// The folder that the man pages were written to.
    Folder(String),
}

/// Prints `bytes` as they are, or with `--format json` as the one field of the result.
pub(super) fn print(field: fn(String) -> ManualOutput, bytes: &[u8], out: &Output) -> Exit {
    let text = String::from_utf8_lossy(bytes);
    if out.is_json() {
        out.print_result(&field(text.into_owned()), String::new);
    } else {
        out.print_raw(&text);
    }
    Exit::Success
}

pub(crate) fn man(root: Command, folder: Option<&Path>, context: &Context) -> Result<Exit> {
    let Some(folder) = folder.map(|typed| context.absolute_path(typed)) else {
        let mut page = Vec::new();
        // Writing to memory cannot fail.
        let _ = clap_mangen::Man::new(root).render(&mut page);
        return Ok(print(ManualOutput::Page, &page, &context.out));
    };
    std::fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(root, &folder))
        .map_err(|error| {
            let message = format!("cannot write to {}", folder.display());
            Error::failed(message, "name a folder that you can write to").because(error)
        })?;
    context.out.print_result(&ManualOutput::Folder(folder.display().to_string()), || {
        status_line("Wrote", format_args!("a page for each command to {}", folder.display()))
    });
    Ok(Exit::Success)
}
