//! `redo`: the run, and its worktree, go back to where a step began.

use accord_project::{Error, Project, Result};

use crate::driver::Effects;
use crate::engine::{Event, State, Step};
use crate::journal::Journal;
use crate::local::{Local, keep_edits};

/// Takes the run back, also one that has ended. It goes on when it is next driven.
pub fn redo(project: &Project, journal: &Journal, step: Step, note: &str) -> Result<State> {
    let _seat = journal.take_seat()?;
    let local = Local::new(project, journal)?;
    let id = &journal.id;
    let state = journal.replay()?;
    let steps = state.redoable();
    if !steps.contains(&step) {
        let names: Vec<String> = steps.iter().map(Step::to_string).collect();
        let help = if names.is_empty() {
            format!("accord resume {id}")
        } else {
            format!("choose one of: {}", names.join(", "))
        };
        return Err(Error::refused(format!("{id} has no {step} step to redo"), help));
    }
    local.mend(&state)?;
    let driver = local.driver();
    if state.awaits_spec_decision() {
        // A return may be on record that the run has yet to hear of.
        driver.catch_up()?;
    }
    let state = journal.replay()?;
    if !state.is_begun && state.rewinds_from.is_none() {
        keep_edits(journal, &state)?;
    }
    driver.record(&Event::Redo { step, note: note.trim().to_owned() })?;
    driver.catch_up()
}
