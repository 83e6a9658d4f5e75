//! `allow`: lets an edit merge that weakens a spec, wish or setting.

use std::path::PathBuf;

use accord_project::Result;
use accord_project::decisions::allow;
use accord_project::results::AllowOutput;

use super::flags::Reason;
use crate::context::Context;
use crate::output::Exit;
use crate::render::spec::describe_decision;
use crate::render::{next_step, status_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file that the gate refused, even if the change deletes it
    path: PathBuf,
    #[command(flatten)]
    why: Reason,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let result = AllowOutput::from(allow::allow(&project, &args.path, args.why.options())?);
    context.out.print_result(&result, || describe(&result));
    Ok(Exit::Success)
}

fn describe(result: &AllowOutput) -> String {
    let mut text: String = result.allowed.iter().map(|edit| status_line("Allowed", edit)).collect();
    text += &result.decision.as_ref().map_or_else(
        || status_line("Unchanged", format_args!("there is nothing to allow in {}", result.path)),
        describe_decision,
    );
    let step = |path| next_step(format_args!("the gate still refuses something in {path}"));
    text + &result.elsewhere.iter().map(step).collect::<String>()
}
