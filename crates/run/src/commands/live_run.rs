//! A task or spec has one live run. Two would both be paid, and could not both be delivered.

use std::fs::File;

use accord_engine::{Choice, Goal, RunId, State};
use accord_project::inspect::bundle;
use accord_project::{Error, Project, Result};

use crate::local::{Journal, lock_file};

/// Refuses if `goal` has a live run besides `own`. No other run can start or be taken up again until
/// the returned file is closed. A goal file may have many runs, since each can give it other values.
pub(super) fn reserve(project: &Project, goal: &Goal, own: Option<&RunId>) -> Result<Option<File>> {
    let Some(name) = goal.document() else { return Ok(None) };
    let lock = lock_file(&project.state_dir().join("runs.lock"))?;

    let own_task = bundle::find(project, name).ok().and_then(|found| found.task);
    let is_same = |other: &Goal| {
        other.spec() == goal.spec()
            || matches!(other, Goal::Task { task, .. } if Some(task) == own_task.as_ref())
    };
    let others = Journal::all(project).into_iter().filter(|run| Some(&run.id) != own);
    let mut states = others.filter_map(|run| run.state().ok());
    match states.find(|state| is_live(state) && is_same(&state.start.goal)) {
        None => Ok(Some(lock)),
        Some(live) => Err(Error::refused(
            format!("{name} has a run already, {}, which has not ended", live.start.run),
            ways_on(&live),
        )),
    }
}

/// As [`reserve`], for a command that takes up the run in `state` again if it is over.
pub(super) fn reserve_again(project: &Project, state: &State) -> Result<Option<File>> {
    if is_live(state) {
        Ok(None)
    } else {
        reserve(project, &state.start.goal, Some(&state.start.run))
    }
}

fn is_live(state: &State) -> bool {
    !state.has_ended() && !state.is_deliverable()
}

fn ways_on(live: &State) -> String {
    let run = &live.start.run;
    let choices = live.choices();
    let ending = choices.iter().find(|it| matches!(it, Choice::Reject | Choice::FinishIncomplete));
    match ending {
        Some(choice) => {
            format!("go on with `accord resume {run}`, or end it: `{}`", live.command_for(choice))
        }
        None if choices.is_empty() => format!(
            "follow it with `accord log {run}`, or end it: `accord stop {run}`, then `accord \
             decide {run} reject`"
        ),
        None => format!("see what it waits for: `accord resume {run}`"),
    }
}
