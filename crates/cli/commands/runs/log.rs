//! `log`: what has happened in a run.

use accord_project::Result;
use accord_run::inspect::{LogOutput, RunLog, RunSnapshot, read_log};
use accord_run::{Journal, TimelineEntry};
use jiff::tz::TimeZone;
use owo_colors::OwoColorize;

use crate::context::Context;
use crate::output::Exit;
use crate::render::run::{cost, describe_entry, describe_stop, seconds};
use crate::render::{count, sanitize, table};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord log account-lockout-2   that run
  accord log account-lockout     the spec's latest run
  accord log --all               the latest run, with all that its agents read and edited")]
pub(crate) struct Args {
    /// A run, or the spec or task that it was started on [default: the latest run]
    run: Option<String>,
    /// Also show what the agents read, edited and ran
    #[arg(long)]
    all: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let journal = match &args.run {
        Some(name) => Some(Journal::find(&project, name)?),
        None => Journal::all(&project).pop(),
    };
    let Some(journal) = journal else { return super::list::run(context) };
    let log = read_log(&project, &journal, args.all)?;
    context.out.print_result(&LogOutput::from(&log), || describe(&log));
    Ok(Exit::Success)
}

fn describe(RunLog { run, entries, previous }: &RunLog) -> String {
    let mut text: String = entries.iter().flat_map(timed_lines).collect();
    if let Some(previous) = previous {
        let title = "Compared with the last run of this spec".bold().to_string();
        text += &format!("\n{title}\n{}", table(&[previous, run].map(comparison_row)));
    }
    format!("{text}\n{}", describe_stop(run))
}

fn timed_lines(entry: &TimelineEntry) -> Vec<String> {
    let time = entry.at.to_zoned_datetime(TimeZone::system()).strftime("%H:%M:%S").to_string();
    let lines = describe_entry(entry, None).into_iter();
    lines.map(|line| format!("{} {line}\n", time.dimmed())).collect()
}

fn comparison_row(run: &RunSnapshot) -> Vec<String> {
    vec![
        sanitize(&run.journal.id),
        run.status().to_string(),
        count(run.state.progress.iteration as usize, "iteration", "iterations"),
        cost(run.state.budget.spent()),
        seconds(run.state.budget.spent().usage.millis),
    ]
}
