//! What a person says to a run.

use accord_project::decisions::approval::{self, StateChange, Target};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::{Error, Project, Result};

use crate::driver::{Observer, drive_seated};
use crate::engine::{Choice, Decider, Edited, Event, State, Wait};
use crate::journal::Journal;
use crate::local::Local;

/// Answers what the run waits for. It goes on when it is next driven.
pub fn decide(
    project: &Project,
    journal: &Journal,
    choice: Choice,
    voice: DecisionOptions<'_>,
) -> Result<State> {
    let _seat = journal.take_seat()?;
    let local = Local::new(project, journal)?;
    let driver = local.driver();
    let before = journal.replay()?.at_rest();
    if before.awaits_spec_decision() && before.start.worktree.join(".git").exists() {
        // Or half of a decision that was cut off would be committed as a hand edit.
        local.work(&before)?.undo_unfinished_write()?;
    }
    // Only an approval vouches for content. Other answers hold whatever was edited meanwhile.
    let is_on_code =
        matches!(before.wait, Some(Wait::CodeApproval | Wait::FailingChecks | Wait::OutOfRounds));
    let holds = is_on_code && choice != Choice::Approve;
    let state = if holds { before.clone() } else { driver.catch_up()?.at_rest() };
    require_same_wait(&before, &state)?;
    let choice = meant(choice, &state.choices())?;
    require_offered(&state, &choice)?;
    if choice.needs_comment() && voice.why.trim().is_empty() {
        return Err(Error::cannot(
            format!("`{}` needs a comment", choice.name()),
            "say with --comment what the agent needs to know",
        ));
    }
    if let Some(spec) = state.start.goal.spec().filter(|_| state.awaits_spec_decision()) {
        // A spec is decided on record, and the run takes only the record's word.
        let step = match choice {
            Choice::Approve => StateChange::Approve,
            Choice::Return => StateChange::Return,
            _ => StateChange::Reject,
        };
        approval::decide(
            &local.work(&state)?,
            Target { spec: spec.as_str(), ..Target::default() },
            step,
            voice,
        )?;
        return driver.catch_up();
    }
    if choice == Choice::Approve && state.wait == Some(Wait::CodeApproval) {
        local.close_remarks(&state, voice)?;
    }
    let comment = voice.why.trim().to_owned();
    let by = project.user()?;
    if choice == Choice::Continue
        && let Some(edited) = mended_goal(&state)?
    {
        let state = driver.record(&Event::Edited { edited, by })?;
        return if comment.is_empty() {
            Ok(state)
        } else {
            driver.record(&Event::Note { text: comment })
        };
    }
    driver.record(&Event::Decided { choice, comment, by: Decider::Person(by) })
}

fn require_same_wait(before: &State, now: &State) -> Result<()> {
    let id = &now.start.run;
    let message = if now.wait == before.wait {
        return Ok(());
    } else if before.awaits_spec_decision() && now.wait.is_none() {
        format!("a decision on the spec of {id} is on record already")
    } else {
        format!("{id} has changed since it stopped, so the answer would be about something else")
    };
    Err(Error::refused(message, format!("accord resume {id}")))
}

fn require_offered(state: &State, choice: &Choice) -> Result<()> {
    let id = &state.start.run;
    let typed = choice.name();
    let names: Vec<&str> = state.choices().iter().map(Choice::name).collect();
    if names.contains(&typed) {
        return Ok(());
    }
    if !names.is_empty() {
        let message =
            format!("`{typed}` is no answer here: {}", state.reason().unwrap_or_default());
        return Err(Error::refused(message, format!("choose one of: {}", names.join(", "))));
    }
    let help = match state.end {
        None => format!("accord resume {id}"),
        Some(_) => format!("see where it stands: accord log {id}"),
    };
    Err(Error::refused(format!("{id} waits for no decision"), help))
}

/// The goal file as it is now, if the run waits for a person to mend it.
fn mended_goal(state: &State) -> Result<Option<Edited>> {
    let brief =
        state.start.goal.brief().filter(|_| matches!(state.wait, Some(Wait::GoalFile { .. })));
    brief.map(|brief| crate::edit::goal(brief, &brief.file)).transpose()
}

/// Answers the agent's question with `text`, or with the option that has this number.
pub fn answer(project: &Project, journal: &Journal, text: &str) -> Result<State> {
    let option = match journal.state()?.wait {
        Some(Wait::Question { question }) => question.option(text).map(str::to_owned),
        _ => None,
    };
    if text.trim().is_empty() {
        return Err(Error::cannot("the answer is empty", "give a rule, or an option's number"));
    }
    decide(
        project,
        journal,
        Choice::Answer,
        DecisionOptions { why: option.as_deref().unwrap_or(text), key: None },
    )
}

/// Drives the run on. Where it only waits to be told so, this is the telling.
pub fn resume(project: &Project, journal: &Journal, observer: Observer<'_>) -> Result<State> {
    let seat = journal.take_seat()?;
    if let Some(edited) = mended_goal(&journal.replay()?)? {
        journal.append(&Event::Edited { edited, by: project.user()? })?;
    }
    if journal.replay()?.at_rest().choices().contains(&Choice::Continue) {
        journal.append(&Event::Decided {
            choice: Choice::Continue,
            comment: String::new(),
            by: Decider::Person(project.user()?),
        })?;
    }
    drive_seated(project, journal, &seat, observer)
}

/// The runs that cannot go on without a person, the oldest first.
pub fn waiting_runs(project: &Project) -> Vec<State> {
    let states = Journal::all(project).into_iter().filter_map(|journal| journal.state().ok());
    states.filter(|state| !state.choices().is_empty()).collect()
}

/// Adds a note or a switch, also while another process drives the run.
pub fn tell(journal: &Journal, event: &Event) -> Result<State> {
    unfinished(journal)?;
    journal.append(event)?;
    journal.state()
}

pub(crate) fn unfinished(journal: &Journal) -> Result<State> {
    let id = &journal.id;
    let state = journal.replay()?;
    if state.end.is_some() {
        return Err(Error::refused(
            format!("{id} has ended"),
            format!("to take it up again: accord redo {id} STEP --note TEXT"),
        ));
    }
    Ok(state)
}

/// The offer that `typed` means, with its checks filled in.
fn meant(typed: Choice, offered: &[Choice]) -> Result<Choice> {
    let again = [Choice::Retry, Choice::OneMoreRound, Choice::Return];
    if again.contains(&typed) && !offered.contains(&typed) {
        let same = offered.iter().find(|offer| again[..2].contains(offer));
        return Ok(same.cloned().unwrap_or(typed));
    }
    let (Choice::Skip(names), Some(Choice::Skip(failing))) =
        (&typed, offered.iter().find(|offer| offer.name() == typed.name()))
    else {
        return Ok(typed);
    };
    let in_full = |name: &String| {
        let mut forms = [name.clone(), format!("check:{name}")].into_iter();
        forms.find(|form| failing.contains(form)).unwrap_or_else(|| name.clone())
    };
    let names: Vec<String> = names.iter().map(in_full).collect();
    match names.iter().find(|name| !failing.contains(name)) {
        Some(name) => Err(Error::refused(
            format!("`{name}` is no failing check"),
            format!("these fail: {}", failing.join(", ")),
        )),
        None if names.is_empty() => Ok(Choice::Skip(failing.clone())),
        None => Ok(Choice::Skip(names)),
    }
}
