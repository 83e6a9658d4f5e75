//! `spec generate`: creates or updates a spec from its PRD.

use accord_project::Result;
use accord_project::author::generate::{Generated, generate};
use owo_colors::OwoColorize;

use crate::context::Context;
use crate::output::Exit;
use crate::render::spec::{changed_rows, describe_left_out, describe_untestable};
use crate::render::{count, next_step, sanitize, status_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A spec's slug, or the path or slug of a PRD
    #[arg(value_name = "SLUG|PRD")]
    name: String,
    /// Show the difference and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let result = generate(&context.project()?, &args.name, args.dry_run)?;
    context.out.print_result(&result, || {
        describe_left_out(&result.left_out)
            + &describe_untestable(&result.untestable)
            + &describe(&result, args.dry_run)
    });
    Ok(Exit::Success)
}

fn describe(result: &Generated, dry_run: bool) -> String {
    let spec = &result.spec;
    if result.diff.is_empty() {
        return status_line("Fresh", format_args!("{spec} is up to date with {}", result.prd));
    }
    let mut text =
        if result.created && !dry_run { String::new() } else { color_diff(&result.diff) };
    let changes = changed_rows(&result.changes);
    let summary = match result.basis {
        Some(basis) if result.created => {
            format!("{} from the PRD's {basis}", count(result.criteria, "criterion", "criteria"))
        }
        None if result.created => {
            "the PRD has nothing to derive criteria from, so write them in the spec".into()
        }
        _ if changes.is_empty() => "the criteria are as they were".into(),
        _ => changes,
    };
    let verb = if dry_run {
        "Would write"
    } else if result.created {
        "Created"
    } else {
        "Updated"
    };
    text += &status_line(verb, format_args!("{spec}: {summary}"));
    match result.task.as_ref().filter(|_| !result.changes.added.is_empty() && !result.created) {
        _ if dry_run => text,
        Some(task) => {
            text + &next_step(format_args!(
                "add wishes for the new criteria: accord expect sync {task}"
            ))
        }
        None => {
            text + &next_step(format_args!("see what is open: accord spec check {}", result.slug))
        }
    }
}

fn color_diff(diff: &str) -> String {
    let line = |line: &str| match line.chars().next() {
        Some('+') => format!("{}\n", sanitize(line).green()),
        Some('-') => format!("{}\n", sanitize(line).red()),
        _ => format!("{}\n", sanitize(line)),
    };
    diff.lines().map(line).collect()
}
