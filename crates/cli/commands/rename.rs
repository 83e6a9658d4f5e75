//! `rename`: gives a spec or task another name.

use accord_project::Result;
use accord_project::author::rename::{Moved, Renamed, rename};

use crate::context::Context;
use crate::output::Exit;
use crate::render::{next_step, status_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A spec's slug or a task's ID
    #[arg(value_name = "OLD")]
    old: String,
    /// The new slug or ID
    #[arg(value_name = "NEW")]
    new: String,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let result = rename(&context.project()?, &args.old, &args.new)?;
    context.out.print_result(&result, || describe(&result));
    Ok(Exit::Success)
}

fn describe(result: &Renamed) -> String {
    let moved = |Moved { from, to }: &Moved| status_line("Moved", format_args!("{from} to {to}"));
    let moved = result.moved.iter().map(moved);
    let updated = result.updated.iter().map(|path| status_line("Updated", path));
    moved.chain(updated).collect::<String>()
        + &next_step("commit all of this, with .accord/; approvals and history hold")
}
