use accord_formats::{one_line, shortened};
use accord_gate::TaskReport;
use accord_project::Result;
use accord_project::inspect::status::{self, Status, is_open};
use accord_run::engine::State;
use accord_run::waiting_runs;
use owo_colors::OwoColorize;

use super::Context;
use crate::output::Exit;
use crate::render::status::{questions, review_row, rules, spec_rows, task_row};
use crate::render::{columns, count, safe};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show finished tasks and specs too
    #[arg(long)]
    all: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let status = status::read(&project, args.all)?;
    let runs = waiting_runs(&project);
    let mut data = status.data();
    data["runs"] = runs.iter().map(State::summary).collect();
    context.out.result(&data, || questions(&status.questions) + &describe(&status, &runs));
    Ok(Exit::Fine)
}

fn run_row(state: &State) -> Vec<String> {
    let command = state.choices().first().map(|choice| state.command_for(choice));
    let reason = shortened(&one_line(&state.reason().unwrap_or_default()), 50);
    vec![safe(&state.start.run), safe(reason), safe(command.unwrap_or_default())]
}

fn describe(status: &Status, runs: &[State]) -> String {
    let report = &status.report;
    let finished = status.finished;
    let mut text = String::new();
    if !runs.is_empty() {
        let rows: Vec<_> = runs.iter().map(run_row).collect();
        text += &format!("{}\n{}\n", "Runs that wait".bold(), columns(&rows));
    }
    if !report.specs.is_empty() {
        text += &format!("{}\n{}\n", "Specs".bold(), columns(&spec_rows(report)));
        text += &rules(report);
    }
    if !report.expectations.is_empty() {
        let rows: Vec<_> = report.expectations.iter().map(task_row).collect();
        text += &format!("{}\n{}\n", "Tasks".bold(), columns(&rows));
    }
    if !report.reviews.is_empty() {
        let rows: Vec<_> = report.reviews.iter().map(|item| review_row(item, 60)).collect();
        text += &format!("{}\n{}\n", "Review items".bold(), columns(&rows));
    }
    let hidden = format!(
        "`accord status --all` also shows {}.",
        count(finished, "finished spec or task", "finished specs and tasks")
    );
    let is_open =
        report.specs.iter().any(|spec| is_open(spec, report.policy.gate.require_approval))
            || report.expectations.iter().any(TaskReport::is_open)
            || !report.reviews.is_empty();
    match (is_open, finished) {
        (false, _) if !runs.is_empty() || !status.questions.is_empty() => {
            text + "Nothing else is open."
        }
        (false, 0) if text.is_empty() => {
            "There is no spec or task yet. Start one with `accord new TITLE`.".into()
        }
        (false, 0) => text + "Nothing is open.",
        (false, _) => format!("Nothing is open. {hidden}"),
        (true, 0) => text + "`accord gate --all` gives each cause.",
        (true, _) => format!("{text}`accord gate --all` gives each cause; {hidden}"),
    }
}
