//! What a person says to a run.

use accord_project::approval::{self, Move, Target};
use accord_project::decide::Voice;
use accord_project::{Error, Project, Result};

use crate::driver::{Driver, Observer, drive_seated};
use crate::engine::{Choice, Decider, Event, Question, State, Wait};
use crate::journal::Journal;
use crate::local::Local;

/// Answers what the run waits for. It goes on when it is next driven.
pub fn decide(
    project: &Project,
    journal: &Journal,
    choice: Choice,
    voice: Voice<'_>,
) -> Result<State> {
    let (_seat, local) = (journal.take_seat()?, Local::new(project, journal)?);
    let driver = Driver { journal, effects: &local, observer: &|_, _| {} };
    let (id, before) = (&journal.id, journal.replay()?.at_rest());
    let state = driver.catch_up()?.at_rest();
    let offered = state.choices();
    let Some(usual) = offered
        .iter()
        .find(|offer| offer.name() == choice.name())
        .filter(|_| state.wait == before.wait)
    else {
        let (message, help) = match state.reason() {
            _ if state.wait != before.wait => (
                format!(
                    "{id} has changed since it stopped, so the answer would be about something else"
                ),
                format!("accord resume {id}"),
            ),
            Some(reason) if !offered.is_empty() => {
                let names: Vec<&str> = offered.iter().map(Choice::name).collect();
                (
                    format!("`{}` is no answer here: {reason}", choice.name()),
                    format!("choose one of: {}", names.join(", ")),
                )
            }
            _ => (
                format!("{id} waits for no decision"),
                format!("see where it stands: accord log {id}"),
            ),
        };
        return Err(Error::refused(message, help));
    };
    if choice.needs_comment() && voice.why.trim().is_empty() {
        return Err(Error::cannot(
            format!("`{}` needs a comment", choice.name()),
            "say with --comment what the agent needs to know",
        ));
    }
    if let (Some(Wait::SpecApproval { .. } | Wait::SpecEscalated), Some(spec)) =
        (&state.wait, state.start.goal.spec())
    {
        // A spec is decided on record, and the run takes only the record's word.
        let step = match choice {
            Choice::Approve => Move::Approve,
            Choice::Return => Move::Return,
            _ => Move::Reject,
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
    let choice = if choice == Choice::Skip(Vec::new()) { usual.clone() } else { choice };
    driver.record(&Event::Decided {
        choice,
        comment: voice.why.trim().to_owned(),
        by: Decider::Person(project.user()?),
    })
}

/// Answers the agent's question with `text`, or with the option that has this number.
pub fn answer(project: &Project, journal: &Journal, text: &str) -> Result<State> {
    let rule = match journal.state()?.wait {
        Some(Wait::Question { question }) => chosen(&question, text)?,
        _ => text.to_owned(),
    };
    decide(project, journal, Choice::Answer, Voice { why: &rule, key: None })
}

/// A number that no option has is an answer in itself, such as `15` to "how many minutes?".
/// So is one that is an option's whole text.
pub(crate) fn chosen(question: &Question, text: &str) -> Result<String> {
    let text = text.trim();
    let is_option = question.options.iter().any(|option| option.trim() == text);
    let number = text.parse::<usize>().ok().filter(|_| !is_option);
    let option = number.and_then(|number| question.options.get(number.checked_sub(1)?));
    match option.map_or(text, String::as_str) {
        "" => Err(Error::cannot("the answer is empty", "give a rule, or an option's number")),
        rule => Ok(rule.to_owned()),
    }
}

/// Drives the run on. Where it only waits to be told so, this is the telling.
pub fn resume(project: &Project, journal: &Journal, observer: Observer<'_>) -> Result<State> {
    let seat = journal.take_seat()?;
    if journal.replay()?.choices().contains(&Choice::Continue) {
        journal.append(&Event::Decided {
            choice: Choice::Continue,
            comment: String::new(),
            by: Decider::Person(project.user()?),
        })?;
    }
    drive_seated(project, journal, &seat, observer)
}

/// Adds a note or a switch, also while another process drives the run.
pub fn tell(journal: &Journal, event: &Event) -> Result<State> {
    if journal.replay()?.end.is_some() {
        let id = &journal.id;
        return Err(Error::refused(
            format!("{id} has ended"),
            format!("to take it up again: accord redo {id} STEP --note TEXT"),
        ));
    }
    journal.append(event)?;
    journal.state()
}
