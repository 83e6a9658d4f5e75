use std::path::PathBuf;

use accord_project::Result;
use accord_project::decisions::allow;
use serde_json::json;

use super::Context;
use super::decision::{self, Reason};
use crate::output::Exit;
use crate::render::{done, next};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file that the gate refused, even if the change deletes it
    path: PathBuf,
    #[command(flatten)]
    why: Reason,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let result = allow::allow(&context.project()?, &args.path, args.why.voice())?;
    let data = json!({
        "path": result.path,
        "allowed": result.things,
        "elsewhere": result.elsewhere,
        "decision": result.decision.as_ref().map(decision::data),
    });
    context.out.result(&data, || {
        let mut text: String = result.things.iter().map(|thing| done("Allowed", thing)).collect();
        text += &result.decision.as_ref().map_or_else(
            || done("Unchanged", format_args!("there is nothing to allow in {}", result.path)),
            decision::recorded,
        );
        let step = |path| next(format_args!("the ratchet still refuses something in {path}"));
        text + &result.elsewhere.iter().map(step).collect::<String>()
    });
    Ok(Exit::Fine)
}
