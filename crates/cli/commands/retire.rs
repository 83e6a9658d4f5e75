//! `retire`: drops a spec or task.

use accord_project::Result;
use accord_project::decisions::retire;
use accord_project::results::RetireOutput;

use super::flags::Reason;
use crate::context::Context;
use crate::output::Exit;
use crate::render::spec::describe_decision;
use crate::render::status_line;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A spec's slug or a task's ID
    #[arg(value_name = "SLUG|ID")]
    name: String,
    #[command(flatten)]
    why: Reason,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let result = RetireOutput::from(retire::retire(&project, &args.name, args.why.options())?);
    context.out.warn(&result.warnings());
    context.out.print_result(&result, || describe(&result, &args.name));
    Ok(Exit::Success)
}

fn describe(result: &RetireOutput, name: &str) -> String {
    let Some(decision) = &result.decision else {
        return status_line("Unchanged", format_args!("{name} is retired already"));
    };
    let file = |path| match result.deleted.contains(path) {
        true => status_line("Deleted", path),
        false => status_line("Retired", format_args!("{path}, which was deleted already")),
    };
    let kept = result.kept.iter().map(|what| status_line("Kept", what));
    result.files.iter().map(file).chain(kept).collect::<String>() + &describe_decision(decision)
}
