//! `expect`: a task's wishes.

mod add;
pub(crate) mod check;
mod link;
mod set;
mod show;

use accord_formats::TaskId;
use accord_project::Result;
use clap::ArgMatches;

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add a wish to a task
    #[command(after_help = "\
Example:
  accord expect add AUTH-0001 \"Guessing passwords is slow\" --link AC-001")]
    Add(add::Args),
    /// Link a wish to a check, test or file that proves it
    #[command(after_help = "\
Example:
  accord expect link AUTH-0001 fast-login --proof check:latency --budget \"< 100 ms\"")]
    Link(link::Args),
    /// Change a wish's status, and record why in its history
    #[command(after_help = "\
Example:
  accord expect set AUTH-0001 no-guessing met --reason \"The sixth login was refused\"")]
    Set(set::SetArgs),
    /// Let a wish merge though it is partial, missed, reset or retired
    #[command(after_help = "\
Example:
  accord expect override AUTH-0001 no-guessing --reason \"Admins follow next week\"")]
    Override(set::OverrideArgs),
    /// Add a wish for each criterion of the task's spec that has none
    #[command(after_help = "Example:\n  accord expect sync AUTH-0001")]
    Sync {
        /// The task's ID [default: every task that has a spec]
        #[arg(value_name = "ID")]
        task: Option<TaskId>,
    },
    /// Show a task's wishes and their verdict
    #[command(after_help = "Example:\n  accord expect show AUTH-0001")]
    Show {
        /// The task's ID, such as AUTH-0001
        #[arg(value_name = "ID")]
        task: TaskId,
    },
    /// Validate expectations files, in place of Datarim's check-expectations-checklist.sh
    #[command(after_help = "\
Examples:
  accord expect check --task AUTH-0001
  accord expect check --verify AUTH-0001")]
    Check(check::Args),
}

pub(crate) fn run(command: Command, matches: &ArgMatches, context: &Context) -> Result<Exit> {
    match command {
        Command::Add(args) => add::run(args, context)?,
        Command::Link(args) => link::run(args, context)?,
        Command::Set(args) => set::set(&args, context)?,
        Command::Override(args) => set::override_wish(&args, context)?,
        Command::Sync { task } => add::sync(task.as_ref(), context)?,
        Command::Show { task } => show::run(&task, context)?,
        Command::Check(args) => return Ok(check::run(&args, matches, context)),
    }
    Ok(Exit::Success)
}
