//! `spec`: writing, checking and approving specs.

mod approval;
mod check;
mod criterion;
mod generate;
mod relink;
mod stubs;

use accord_project::Result;

use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Create a spec from its PRD, or update it after the PRD has changed
    ///
    /// Unchanged criteria keep their ID, status and evidence; reworded ones start again. Rows,
    /// scenarios and list entries that a person wrote stay.
    #[command(after_help = "Example:\n  accord spec generate account-lockout")]
    Generate(generate::Args),
    /// Check that specs are well formed and that the tests they cite exist
    ///
    /// Criteria that are still open are listed, and are no error here. Criteria that only one of
    /// the spec and its PRD has are warnings.
    #[command(after_help = "Example:\n  accord spec check account-lockout")]
    Check {
        /// The specs to check [default: every spec]
        #[arg(value_name = "SLUG")]
        specs: Vec<String>,
    },
    /// Write a failing test for each scenario, and cite it
    ///
    /// Criteria that cite something already, or are waived, are left alone, and so are statuses
    /// and existing tests. The gate does not count a stub until it is filled in.
    #[command(after_help = "Example:\n  accord spec stubs account-lockout")]
    Stubs(stubs::Args),
    #[command(flatten)]
    Approval(approval::Command),
    /// Update the citations of tests that were moved or renamed
    ///
    /// Edits Evidence cells and the `proof:` fields of wishes, and nothing else. A test that is
    /// gone, or that may be one of several, is reported and left as it is cited (exit 1).
    #[command(after_help = "Example:\n  accord spec relink")]
    Relink(relink::Args),
    /// Set one criterion's status and evidence
    #[command(after_help = "\
Example:
  accord spec set account-lockout AC-001 implemented --evidence tests/lockout.rs::locks_on_fifth")]
    Set(criterion::Set),
    /// Let a criterion merge unmet; rewording it ends the waiver
    #[command(after_help = "\
Example:
  accord spec waive account-lockout AC-003 --reason \"Support unlocks by hand\"")]
    Waive(criterion::Waive),
    /// Accept a criterion as met, though no test or check proves it, or its test is weak
    #[command(after_help = "\
Example:
  accord spec accept account-lockout AC-002 --reason \"Seen on the staging site\"")]
    Accept(criterion::Accept),
}

pub(crate) fn run(command: Command, context: &Context) -> Result<Exit> {
    match command {
        Command::Generate(args) => generate::run(&args, context),
        Command::Stubs(args) => stubs::run(&args, context),
        Command::Approval(command) => approval::run(&command, context),
        Command::Waive(args) => criterion::waive(&args, context),
        Command::Accept(args) => criterion::accept(&args, context),
        Command::Relink(args) => relink::run(&args, context),
        Command::Check { specs } => check::run(&specs, context),
        Command::Set(args) => criterion::set(&args, context),
    }
}
