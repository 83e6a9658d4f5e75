//! `runs`: lists the runs.

use accord_formats::{one_line, shortened};
use accord_project::Result;
use accord_run::Journal;
use accord_run::engine::Status;
use accord_run::inspect::{RunListOutput, RunSnapshot, RunStatus, UnreadableRun};

use crate::context::Context;
use crate::output::Exit;
use crate::render::run::cost;
use crate::render::{sanitize, table};

pub(crate) fn run(context: &Context) -> Result<Exit> {
    let runs = RunSnapshot::all(&context.project()?, Journal::is_driven);
    for UnreadableRun { error, .. } in runs.iter().filter_map(|run| run.as_ref().err()) {
        context.out.warn(&[error.clone().into()]);
    }
    context.out.print_result(&RunListOutput::new(&runs), || match runs.is_empty() {
        true => "There is no run yet. Start one with `accord run`.".into(),
        false => table(&Vec::from_iter(runs.iter().map(row))),
    });
    Ok(Exit::Success)
}

fn row(run: &Result<RunSnapshot, UnreadableRun>) -> Vec<String> {
    let run = match run {
        Ok(run) => run,
        Err(unreadable) => return vec![sanitize(&unreadable.id), "unreadable".into()],
    };
    let state = &run.state;
    let id = sanitize(&run.journal.id);
    let note = match run.status() {
        RunStatus::Interrupted => format!("next is {}: accord resume {id}", state.progress.step),
        RunStatus::Recorded(Status::Running) => state.progress.step.title().into(),
        RunStatus::Recorded(_) => shortened(&one_line(&state.reason().unwrap_or_default()), 60),
    };
    let rounds = format!("{}/{}", state.progress.iteration, state.progress.max_iterations);
    vec![id, run.status().to_string(), rounds, cost(state.budget.spent()), sanitize(note)]
}
