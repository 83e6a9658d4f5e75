//! Deciding what a run waits for, and driving it on.

use accord_engine::{Choice, Command, Decider, Decision, Edited, Event, State, Wait};
use accord_project::decisions::approval::{self, StateChange};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Error, Project, Result};

use crate::documents::target;
use crate::local::{Driver, Journal, Observer, refused};
use crate::{goal_file, remarks, shared};

/// Does the run's steps, or has the workers do them, until it ends or waits.
pub fn drive(project: &Project, journal: &Journal, observer: Observer<'_>) -> Result<State> {
    if journal.is_shared() {
        return shared::follow(project, journal, observer);
    }
    Driver::open(project, journal)?.drive(observer)
}

/// As [`drive`], but first ends a pause or tries a failed step again.
pub fn resume(project: &Project, journal: &Journal, observer: Observer<'_>) -> Result<State> {
    if journal.is_shared() {
        if !journal.is_driven() {
            end_pause(project, journal)?;
        }
        return drive(project, journal, observer);
    }
    let driver = Driver::open(project, journal)?;
    submit_resume(&driver, project.user()?)?;
    driver.drive(observer)
}

/// Ends a pause, or asks for a failed step to be tried again. It goes on when it is next driven.
pub fn end_pause(project: &Project, journal: &Journal) -> Result<State> {
    submit_resume(&Driver::open(project, journal)?, project.user()?)
}

fn submit_resume(driver: &Driver<'_>, by: String) -> Result<State> {
    if let Some(edited) = edited_goal_file(driver, &driver.state()?)? {
        driver.submit(Command::Edit { edited, by: by.clone() })?;
    }
    driver.submit(Command::Resume { by })
}

/// Answers the agent's question with `text`, or with the option that has this number.
pub fn answer(project: &Project, journal: &Journal, text: &str) -> Result<State> {
    let driver = Driver::open_for_person(project, journal, "answer")?;
    state_to_decide_on(&driver, &Choice::Answer)?;
    driver.submit(Command::Answer { text: text.to_owned(), by: project.user()? })
}

/// Decides what the run waits for. It goes on when it is next driven.
pub fn decide(
    project: &Project,
    journal: &Journal,
    choice: Choice,
    options: DecisionOptions<'_>,
) -> Result<State> {
    let verb = format!("decide `{}` for", choice.name());
    let driver = Driver::open_for_person(project, journal, &verb)?;
    let state = state_to_decide_on(&driver, &choice)?;
    let by = project.user()?;
    let decision = Decision::new(choice, options.reason, Decider::Person(by.clone()));
    let mut decision = state.check_decision(decision).map_err(refused)?;
    if let Some(spec) = state.start.goal.spec().filter(|_| state.awaits_spec_decision()) {
        // The decision is stored like any other on a spec, and the run then reads it from there.
        let change = match decision.choice {
            Choice::Approve => StateChange::Approve,
            Choice::Return => StateChange::Return,
            _ => StateChange::Reject,
        };
        approval::decide(&driver.worktree_project()?, target(spec.as_str()), change, options)?;
        return driver.catch_up();
    }
    if decision.choice == Choice::Approve && state.progress.wait == Some(Wait::CodeApproval) {
        decision.commit = close_review_items(&driver, &state, options)?;
    }
    if decision.choice == Choice::Continue
        && let Some(edited) = edited_goal_file(&driver, &state)?
    {
        let state = driver.submit(Command::Edit { edited, by })?;
        let text = decision.comment;
        return if text.is_empty() { Ok(state) } else { driver.submit(Command::Note { text }) };
    }
    driver.submit(Command::Decide(decision))
}

/// The run's current state. It is refused if the run no longer waits for what the person saw.
fn state_to_decide_on(driver: &Driver<'_>, choice: &Choice) -> Result<State> {
    let seen = driver.state()?.at_rest();
    if seen.awaits_spec_decision() && driver.worktree(&seen).git.exists() {
        // Otherwise half of a decision that was cut off would be committed as a hand edit.
        driver.worktree_project()?.undo_unfinished_write()?;
    }
    // Only an approval is about the exact code. Other choices hold whatever was edited meanwhile.
    let wait = &seen.progress.wait;
    let is_on_code =
        matches!(wait, Some(Wait::CodeApproval | Wait::FailingChecks | Wait::OutOfRounds));
    if is_on_code && *choice != Choice::Approve {
        return Ok(seen);
    }
    let now = driver.catch_up()?.at_rest();
    if now.progress.wait == *wait {
        return Ok(now);
    }
    let id = &now.start.run;
    let message = if seen.awaits_spec_decision() && now.progress.wait.is_none() {
        format!("a decision on the spec of {id} is on record already")
    } else {
        format!("{id} has changed since it stopped, so the answer would be about something else")
    };
    Err(Error::refused(message, format!("accord resume {id}")))
}

/// Returns the commit that closes the run's review items, if it had any.
fn close_review_items(
    driver: &Driver<'_>,
    state: &State,
    approval: DecisionOptions<'_>,
) -> Result<Option<String>> {
    let tree = driver.worktree(state);
    if let Err(error) = remarks::close_all(&driver.worktree_project()?, tree, &state.work, approval)
    {
        let written = tree.git.changed_since("HEAD")?;
        if !written.is_empty() {
            let text = tree.undo("HEAD", &written, "what the failed approval left")?;
            driver.record(&Event::Activity { text })?;
        }
        return Err(error);
    }
    let commit = tree.commit_all("Close the review's remarks")?;
    Ok((commit != state.commit).then_some(commit))
}

/// The goal file as it is now, if the run waits for a person to edit it.
fn edited_goal_file(driver: &Driver<'_>, state: &State) -> Result<Option<Edited>> {
    let (Some(Wait::GoalFile { file }), Some(old)) =
        (&state.progress.wait, state.start.goal.file())
    else {
        return Ok(None);
    };
    Ok(Some(Edited::Goal(goal_file::reread(old, file.as_ref(), driver.source.top()?)?)))
}
