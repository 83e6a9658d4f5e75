use accord_formats::shortened;
use accord_project::Result;
use accord_project::author::generate::{Changes, Generated, LeftOut, generate};
use owo_colors::OwoColorize;

use super::Context;
use crate::output::Exit;
use crate::render::{count, done, next, safe};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A spec's slug, or the path or slug of a PRD
    #[arg(value_name = "SLUG|PRD")]
    name: String,
    /// Show the difference and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let result = generate(&context.project()?, &args.name, args.dry_run)?;
    context.out.result(&result, || left_out(&result.left_out) + &describe(&result, args.dry_run));
    Ok(Exit::Fine)
}

fn describe(result: &Generated, dry_run: bool) -> String {
    let spec = &result.spec;
    if result.diff.is_empty() {
        return done("Fresh", format_args!("{spec} is up to date with {}", result.prd));
    }
    let mut text = if result.created && !dry_run { String::new() } else { coloured(&result.diff) };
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
    text += &done(verb, format_args!("{spec}: {summary}"));
    match result.task.as_ref().filter(|_| !result.changes.added.is_empty() && !result.created) {
        _ if dry_run => text,
        Some(task) => {
            text + &next(format_args!("add wishes for the new criteria: accord expect sync {task}"))
        }
        None => text + &next(format_args!("see what is open: accord spec check {}", result.slug)),
    }
}

/// Empty if every row is as it was.
pub(super) fn changed_rows(Changes { added, reset, removed }: &Changes) -> String {
    let changes = [("added", added), ("reset", reset), ("removed", removed)];
    let phrases = changes.iter().filter(|(_, ids)| !ids.is_empty()).map(|(verb, ids)| {
        format!("{verb} {}", ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
    });
    phrases.collect::<Vec<_>>().join("; ")
}

pub(super) fn left_out(lines: &[LeftOut]) -> String {
    let row = |LeftOut { path, line, text }: &LeftOut| {
        let what = safe(format_args!("{path}:{line}: {}", shortened(text, 100)));
        format!("{:>9} {what}\n", "Left out".yellow().bold())
    };
    let advice = (!lines.is_empty()).then(|| {
        next(
            "what is left out looks like a requirement and is in no criterion; if it must hold, \
             write it as the criteria are written and run this again, or add it to the spec",
        )
    });
    lines.iter().map(row).chain(advice).collect()
}

fn coloured(diff: &str) -> String {
    let line = |line: &str| match line.chars().next() {
        Some('+') => format!("{}\n", safe(line).green()),
        Some('-') => format!("{}\n", safe(line).red()),
        _ => format!("{}\n", safe(line)),
    };
    diff.lines().map(line).collect()
}
