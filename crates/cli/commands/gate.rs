use accord_gate::Selection;
use accord_project::Result;
use accord_project::gate::{Range, judge};

use super::Context;
use crate::output::Exit;
use crate::render;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord gate                                 the work tree against the protected branch
  accord gate --base origin/main --head HEAD  a commit, as CI would judge it")]
pub(crate) struct Args {
    /// What the change is to merge into [default: the protected branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The commit to judge [default: the work tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Judge every spec and task, not only those that the change touches or names
    #[arg(long)]
    all: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let range = Range { base: args.base.as_deref(), head: args.head.as_deref() };
    let judgement = judge(
        &context.project()?,
        &range,
        if args.all { Selection::All } else { Selection::InScope },
    )?;
    context.out.result(&render::Json::from(&judgement), || render::verdict(&judgement));
    Ok(Exit::refused_if(judgement.report.refuses()))
}
