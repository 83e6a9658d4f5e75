//! `edit`: opens one of a run's documents in the user's editor.

use std::path::Path;

use accord_project::{Error, Result};
use accord_run::inspect::{EditOutput, RunSnapshot};
use accord_run::{Document, Journal};
use clap::ValueEnum;

use crate::context::Context;
use crate::output::Exit;
use crate::render::run::describe_stop;
use crate::render::status_line;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord edit account-lockout-1 spec   it then needs approval again
  accord edit goal-1 review            its first line is the verdict")]
pub(crate) struct Args {
    /// The run, as `accord runs` lists it
    run: String,
    /// The document to edit
    #[arg(ignore_case = true)]
    document: DocumentName,
}

#[derive(Clone, Copy, ValueEnum)]
enum DocumentName {
    #[value(alias = "goal")]
    Spec,
    Plan,
    Review,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = Journal::find(&project, &args.run)?;
    let document = match args.document {
        DocumentName::Spec => Document::Spec,
        DocumentName::Plan => Document::Plan,
        DocumentName::Review => Document::Review,
    };
    let edited = accord_run::edit(&project, &journal, document, &open_editor)?;
    if edited.is_some() {
        accord_run::hand_over(&project, &journal)?;
    }
    let summary = RunSnapshot::with_state(&journal, journal.state()?).summary();
    context.out.print_result(&EditOutput { summary, edited: edited.is_some() }, || match edited {
        Some(state) => {
            let run = RunSnapshot::with_state(&journal, state);
            status_line("Saved", "your version") + &describe_stop(&run)
        }
        None => "Nothing was changed.".into(),
    });
    Ok(Exit::Success)
}

/// Runs the editor on `file`. As in git, the variable is a line for sh, so it may have arguments.
fn open_editor(file: &Path) -> Result<()> {
    let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let help = "set VISUAL or EDITOR to a command that waits until you close the file";
    let Some(editor) = named.into_iter().find(|editor| !editor.trim().is_empty()) else {
        return Err(Error::invalid("no editor is set", help));
    };
    let mut command = accord_os::sh();
    command.args(["-c", &format!("{editor} \"$@\""), "editor"]).arg(file);
    match command.stdout(std::io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::failed(
            format!("`{editor}` ended with {status}, so nothing was saved"),
            help,
        )),
        Err(error) => Err(Error::failed(format!("cannot start `{editor}`"), help).because(error)),
    }
}
