//! Steering a run without deciding what it waits for: notes, switches, stop, redo, remarks and talk.

use std::time::{Duration, Instant};

use accord_engine::{Action, Command, Event, Refusal, State, Step, Switch, Wait};
use accord_project::{Error, Project, Result};

use super::live_run;
use crate::local::{Driver, Journal, refused, submit_unlocked};
use crate::steps::{self, Reply};
use crate::{remarks, shared};

/// Adds a rule for all later steps, even while the run works. Returns what was recorded.
pub fn add_note(project: &Project, journal: &Journal, text: &str) -> Result<Vec<Event>> {
    if text.trim().is_empty() {
        return Err(Error::invalid("the note is empty", "say what the agent needs to know"));
    }
    submit_unlocked(project, journal, Command::Note { text: text.trim().to_owned() })
}

/// Sets a switch, even while the run works. Returns what was recorded.
pub fn set_switch(
    project: &Project,
    journal: &Journal,
    switch: Switch,
    on: bool,
) -> Result<Vec<Event>> {
    submit_unlocked(project, journal, Command::Switch { switch, on })
}

/// Ends the step that is running, with all that it has started, and pauses the run. It returns once
/// no process works on the run.
pub fn stop(project: &Project, journal: &Journal) -> Result<State> {
    const PATIENCE: Duration = Duration::from_secs(60);
    let command = Command::Stop { by: project.user()? };
    submit_unlocked(project, journal, command.clone())?;
    let asked = Instant::now();
    while journal.is_driven() {
        // A `resume` that was just starting may have taken the request for a pause to end.
        if journal.replay()?.accept(command.clone()).is_ok_and(|events| !events.is_empty()) {
            submit_unlocked(project, journal, command.clone())?;
        }
        if asked.elapsed() > PATIENCE {
            let id = &journal.id;
            return Err(Error::failed(
                format!("{id} is told to stop, and its process has not done so yet"),
                format!("see what it is doing: accord attach {id}"),
            ));
        }
        std::thread::sleep(Duration::from_millis(if journal.is_shared() { 500 } else { 50 }));
        shared::pull(journal)?;
    }
    journal.state()
}

/// Takes the run and its worktree back to where `step` began. It goes on when it is next driven.
pub fn redo(project: &Project, journal: &Journal, step: Step, note: &str) -> Result<State> {
    let driver = Driver::open_for_person(project, journal, "redo a step of")?;
    let command = Command::Redo { step, note: note.to_owned() };
    let mut state = driver.state()?;
    // A refusal must come before anything is changed.
    state.accept(command.clone()).map_err(refused)?;
    let _only = live_run::reserve_again(project, &state)?;
    driver.repair_worktree(&state)?;
    if state.awaits_spec_decision() {
        // A return may be stored that the run has not seen yet.
        state = driver.catch_up()?;
    }
    if !state.progress.is_started && !matches!(state.next(), Action::Rewind { .. }) {
        driver.keep_hand_edits()?;
    }
    driver.submit(command)?;
    driver.catch_up()
}

/// Hands the `REVIEW:` comments in the worktree to the run. Triage comes when it is next driven.
pub fn submit_remarks(project: &Project, journal: &Journal) -> Result<State> {
    let driver = Driver::open(project, journal)?;
    let state = driver.catch_up()?;
    state.accept(Command::SubmitRemarks).map_err(refused)?;
    let _only = live_run::reserve_again(project, &state)?;
    let tree = driver.worktree(&state);
    if !journal.worktree().exists()
        || remarks::untriaged(&driver.worktree_project()?, tree, &state.work)?.is_empty()
    {
        return Err(Error::refused(
            format!("there is no new REVIEW comment in {}", journal.worktree().display()),
            "write one in the code there, such as `// REVIEW: handle the empty list`",
        ));
    }
    driver.submit(Command::SubmitRemarks)
}

/// Says one thing to the agent whose question is open. It does not answer the question.
pub fn talk(
    project: &Project,
    journal: &Journal,
    said: &str,
    report: &dyn Fn(&str),
) -> Result<Reply> {
    let driver = Driver::open_for_person(project, journal, "talk to the agent of")?;
    let Some(Wait::Question { question }) = driver.state()?.progress.wait else {
        return Err(refused(Refusal::NoQuestion(journal.id.clone())));
    };
    driver.keep_hand_edits()?;
    let input = driver.step_input(&driver.submit(Command::Talk { said: said.to_owned() })?)?;
    let report_usage = |usage| driver.record_usage(usage);
    let reply = steps::talk(&input, driver.environment(report, &report_usage), &question, said)?;
    let said = said.to_owned();
    driver.record(&Event::Talked { said, reply: reply.text.clone(), usage: reply.usage })?;
    Ok(reply)
}
