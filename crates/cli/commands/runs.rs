//! `runs` and `log`: what runs there are, and what each has done.

use accord_formats::{one_line, shortened};
use accord_project::Result;
use accord_run::engine::{Goal, State, Status};
use accord_run::{Journal, TimelineEntry, TimelineKind};
use owo_colors::OwoColorize;
use serde_json::{Value, json};

use super::Context;
use crate::output::Exit;
use crate::render::run::{self as render, cost, seconds};
use crate::render::{columns, count, safe};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord log account-lockout-2   that run
  accord log account-lockout     the spec's latest run
  accord log --all               the latest run, with all that its agents read and edited")]
pub(crate) struct LogArgs {
    /// A run, or the spec or task that it was started on [default: the latest run]
    run: Option<String>,
    /// Also show what the agents read, edited and ran
    #[arg(long)]
    all: bool,
}

const INTERRUPTED: &str = "interrupted";

/// A run that is neither driven, waiting nor over is interrupted: its process died, or was never
/// started again.
fn status(journal: &Journal, state: &State) -> String {
    match state.status() {
        Status::Running if !journal.is_driven() => INTERRUPTED.into(),
        status => status.to_string(),
    }
}

pub(super) fn summary(journal: &Journal, state: &State) -> Value {
    let mut summary = state.summary();
    summary["status"] = status(journal, state).into();
    summary
}

pub(super) fn conclusion(journal: &Journal, state: &State) -> String {
    render::conclusion(state, &status(journal, state))
}

/// The result of a command that has told the run something, and leaves it for `accord resume`.
pub(super) fn recorded(journal: &Journal, context: &Context) -> Result<Exit> {
    let state = journal.state()?;
    context.out.result(&summary(journal, &state), || conclusion(journal, &state));
    Ok(Exit::Fine)
}

pub(super) fn list(context: &Context) -> Result<Exit> {
    let mut runs = Vec::new();
    let mut rows = Vec::new();
    for journal in Journal::all(&context.project()?) {
        let id = safe(&journal.id);
        match journal.state() {
            Ok(state) => {
                let status = status(&journal, &state);
                let note = match state.status() {
                    Status::Running if status != INTERRUPTED => state.step.title().into(),
                    Status::Running => format!("next is {}: accord resume {id}", state.step),
                    _ => shortened(&one_line(&state.reason().unwrap_or_default()), 60),
                };
                let rounds = format!("{}/{}", state.iteration, state.max_iterations);
                rows.push(vec![id, status, rounds, cost(state.spent), safe(note)]);
                runs.push(summary(&journal, &state));
            }
            Err(error) => {
                runs.push(
                    json!({ "run": journal.id, "status": "unreadable", "reason": error.message }),
                );
                rows.push(vec![id, "unreadable".into()]);
                context.out.warn(&[error.into()]);
            }
        }
    }
    context.out.result(&json!({ "runs": runs }), || {
        if rows.is_empty() {
            "There is no run yet. Start one with `accord run`.".into()
        } else {
            columns(&rows)
        }
    });
    Ok(Exit::Fine)
}

pub(super) fn log(args: &LogArgs, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let all = Journal::all(&project);
    let journal = match (&args.run, all.last()) {
        (None, Some(latest)) => latest.clone(),
        (None, None) => return list(context),
        (Some(name), _) => Journal::find(&project, name)?,
    };
    let state = journal.state()?;
    let mut trace = accord_run::timeline(&journal)?;
    trace.retain(|moment| args.all || moment.kind != TimelineKind::Activity);
    let earlier = all.iter().take_while(|other| other.id != journal.id);
    let previous = earlier
        .filter_map(|other| Some((other, other.state().ok()?)))
        .filter(|(_, other)| is_same_spec(&other.start.goal, &state.start.goal))
        .last();
    let mut data = summary(&journal, &state);
    data["trace"] = json!(trace);
    data["previous"] = json!(previous.as_ref().map(|(other, state)| summary(other, state)));
    context.out.result(&data, || {
        let compared =
            previous.iter().map(|before| comparison([(before.0, &before.1), (&journal, &state)]));
        let text: String = trace.iter().flat_map(lines).chain(compared).collect();
        format!("{text}\n{}", conclusion(&journal, &state))
    });
    Ok(Exit::Fine)
}

fn is_same_spec(one: &Goal, other: &Goal) -> bool {
    match (one, other) {
        (Goal::File(one), Goal::File(other)) => one.file == other.file,
        _ => one.spec() == other.spec(),
    }
}

fn lines(moment: &TimelineEntry) -> Vec<String> {
    let time =
        moment.at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%H:%M:%S").to_string();
    let lines = render::moment(moment, None).into_iter();
    lines.map(|line| format!("{} {line}\n", time.dimmed())).collect()
}

fn comparison(runs: [(&Journal, &State); 2]) -> String {
    let rows = runs.map(|(journal, state)| {
        vec![
            safe(&journal.id),
            status(journal, state),
            count(state.iteration as usize, "iteration", "iterations"),
            cost(state.spent),
            seconds(state.spent.usage.millis),
        ]
    });
    format!("\n{}\n{}", "Compared with the last run of this spec".bold(), columns(&rows))
}
