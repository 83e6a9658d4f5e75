//! `run`: starts a run.

use std::num::NonZeroU32;
use std::path::PathBuf;

use accord_formats::delivery::Backend;
use accord_project::{Result, Warning};
use accord_run::{Request, Source};
use clap::ValueEnum;

use crate::context::Context;
use crate::output::Exit;
use crate::render::run::describe_start;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord run AUTH-0001          from a task: an agent drafts the spec first
  accord run account-lockout    from an approved spec
  accord run --spec goal.yaml   from a file with a goal and checks")]
pub(crate) struct Args {
    /// An approved spec, or a task that has none
    #[arg(value_name = "SLUG | ID", required_unless_present = "spec", conflicts_with = "spec")]
    name: Option<String>,
    /// A JSON or YAML file with a goal and checks
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// A value for the file's `{NAME}`; repeat for more
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_variable, requires = "spec")]
    var: Vec<(String, String)>,
    /// The agent to use: claude, codex, opencode or command [default: `agent.backend`]
    #[arg(long, value_name = "B")]
    backend: Option<Backend>,
    /// How many attempts the agent gets at the code
    #[arg(long, value_name = "N")]
    max_iterations: Option<NonZeroU32>,
    /// Never wait for a person; approvals are recorded as automatic
    #[arg(long)]
    autonomous: bool,
    /// What to do with the result
    #[arg(long, value_name = "HOW")]
    deliver: Option<Deliver>,
    /// Only start it: workers go on with a run on Temporal, and `accord resume` with a local one
    #[arg(long)]
    detach: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Deliver {
    /// Push it and open a pull request
    Pr,
}

fn parse_variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("write it as NAME=VALUE")
}

pub(crate) fn run(args: Args, context: &Context) -> Result<Exit> {
    let source = match &args.spec {
        Some(file) => Source::File(file, args.var.into_iter().collect()),
        None => Source::Named(args.name.as_deref().unwrap_or_default()),
    };
    let request = Request {
        source,
        backend: args.backend,
        max_iterations: args.max_iterations,
        autonomous: args.autonomous,
        opens_pr: args.deliver.is_some(),
    };
    let project = context.project()?;
    let journal = accord_run::start(&project, &request)?;
    let state = journal.state()?;
    context.out.eprint(describe_start(&journal));
    let lacking = accord_run::commands_to_land(&project, &state.start.goal)?.join(", ");
    if !lacking.is_empty() {
        context.out.warn(&[Warning::new(
            format!(
                "the run takes {lacking} from your accord.toml, and the protected branch has no \
                 such command"
            ),
            "a merge that rests on one needs it committed there first, or brought along and \
             allowed: accord allow accord.toml --reason TEXT",
        )]);
    }
    super::drive::drive_if(!args.detach, &journal, context)
}
