//! `prove`: runs the cited tests and checks.

use std::path::PathBuf;

use accord_project::Result;
use accord_project::prove::{Request, prove};
use accord_project::results::ProveOutput;

use crate::context::Context;
use crate::output::Exit;
use crate::render::prove::describe_proved;
use crate::render::status_line;

#[derive(clap::Args)]
#[command(after_help = "\
A new test is cited for the criterion that it names, as test_ac_001_locks does.

Examples:
  accord prove                  what the change touches or names
  accord prove account-lockout  one spec and its task")]
pub(crate) struct Args {
    /// A spec or a task [default: those that the change touches or names]
    #[arg(value_name = "SLUG|ID")]
    name: Option<String>,
    /// Run the tests and checks of every spec and task
    #[arg(long, conflicts_with = "name")]
    all: bool,
    /// Also check that the tests of new criteria fail against the code at `base_sha`
    #[arg(long)]
    red: bool,
    /// Read this JUnit report instead of running `proof.command`
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let request = Request {
        name: args.name.as_deref(),
        all: args.all,
        red: args.red,
        tries_wrong_versions: true,
        junit: args.junit.as_deref(),
        progress: &|step| context.out.eprint(status_line("Running", step).trim_end()),
    };
    let proved = prove(&context.project()?, &request)?;
    context.out.warn(&proved.citations.warnings);
    context.out.print_result(&ProveOutput::from(&proved), || describe_proved(&proved));
    Ok(Exit::refused_if(!proved.has_passed()))
}
