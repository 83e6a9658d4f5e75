use accord_project::decisions::retire;
use accord_project::{Result, Warning};
use serde_json::json;

use super::Context;
use super::decision::{self, Reason};
use crate::output::Exit;
use crate::render::done;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A spec's slug or a task's ID
    #[arg(value_name = "SLUG|ID")]
    name: String,
    #[command(flatten)]
    why: Reason,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let result = retire::retire(&context.project()?, &args.name, args.why.voice())?;
    for (path, copy) in &result.copies {
        let message = format!("{path} had text that was not committed");
        context.out.warn(&[Warning::new(message, format!("a copy is kept at {}", copy.display()))]);
    }
    let copies = result
        .copies
        .iter()
        .map(|(path, copy)| json!({ "path": path, "copy": copy.to_string_lossy() }));
    let data = json!({
        "files": result.files,
        "deleted": result.deleted,
        "kept": result.kept,
        "copies": copies.collect::<Vec<_>>(),
        "decision": result.decision.as_ref().map(decision::data),
    });
    context.out.result(&data, || {
        let Some(decided) = &result.decision else {
            return done("Unchanged", format_args!("{} is retired already", args.name));
        };
        let file = |path| match result.deleted.contains(path) {
            true => done("Deleted", path),
            false => done("Retired", format_args!("{path}, which was deleted already")),
        };
        let kept = result.kept.iter().map(|what| done("Kept", what));
        result.files.iter().map(file).chain(kept).collect::<String>() + &decision::recorded(decided)
    });
    Ok(Exit::Fine)
}
