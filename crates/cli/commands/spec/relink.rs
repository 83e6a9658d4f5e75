//! `spec relink`: updates the citations of tests that were moved or renamed.

use accord_project::Result;
use accord_project::author::relink::{Citation, Relinked, Similarity, relink};

use crate::context::Context;
use crate::output::Exit;
use crate::render::{count, next_step, status_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The specs to update [default: every spec and task]
    #[arg(value_name = "SLUG")]
    specs: Vec<String>,
    /// Show what would change and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let result = relink(&context.project()?, &args.specs, args.dry_run)?;
    context.out.print_result(&result, || describe(&result, args.dry_run));
    Ok(Exit::refused_if(!result.unresolved.is_empty()))
}

fn describe(result: &Relinked, dry_run: bool) -> String {
    let cited = |Citation { path, line, id, evidence }: &Citation| {
        format!("{path}:{line} {id}: {evidence}")
    };
    let mut text = String::new();
    for moved in &result.relinked {
        let why = match moved.by {
            Similarity::SameName => "same name",
            Similarity::SameBody => "same content",
            Similarity::SimilarBody => "similar content; check it",
        };
        let verb = if dry_run { "Would relink" } else { "Relinked" };
        text +=
            &status_line(verb, format_args!("{} -> {} ({why})", cited(&moved.citation), moved.to));
    }
    for lost in &result.unresolved {
        let what = cited(&lost.citation);
        let names = lost.candidates.iter().map(|c| c.to_string());
        text += &match names.collect::<Vec<_>>().join(" or ") {
            names if names.is_empty() => status_line("Gone", what),
            names => status_line("Ambiguous", format_args!("{what} may be {names}")),
        };
    }
    match (result.relinked.len(), result.unresolved.len()) {
        (0, 0) => status_line("Fresh", "all evidence is where it is cited"),
        (_, 0) if dry_run => text,
        (_, 0) => text + &next_step("run the tests in their new place: accord prove"),
        (_, left) => {
            let left = count(left, "citation", "citations");
            text + &next_step(format_args!(
                "fix {left} by hand: accord spec set SLUG AC implemented --evidence PATH::TEST"
            ))
        }
    }
}
