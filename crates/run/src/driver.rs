//! Turns the state machine: asks what is next, has it done, and writes down what came of it.

use std::time::Instant;

use accord_project::{Project, Result};

use crate::engine::{Event, Next, Outcome, State, Step, Usage};
use crate::journal::{DriverLock, Journal};
use crate::local::Local;

/// All that a run does to the world. Another engine can do it on another machine.
pub(crate) trait Effects {
    /// Makes the place of work fit for use, whatever a crash has left of it.
    fn mend(&self, state: &State) -> Result<()>;

    /// What has happened outside the journal: a decision on record, a hand edit, a changed source.
    fn inspect(&self, state: &State) -> Result<Option<Event>>;

    /// Does `state.step`, and says what it does through `report`. Doing it twice must do no harm.
    fn perform(&self, state: &State, report: &dyn Fn(&str)) -> Result<(Outcome, Usage)>;

    /// Takes the work back to `state.commit`, but for a person's edits.
    fn rewind(&self, state: &State) -> Result<Event>;

    /// Keeps what the step left, and names that content.
    fn checkpoint(&self, state: &State) -> Result<String>;

    /// What a person did while the step that left `commit` ran: an edit, and a clash with it.
    fn overlaps(&self, state: &State, commit: &str) -> Result<Vec<Event>>;
}

/// Is told each event, with the state that it led to.
pub type Observer<'a> = &'a dyn Fn(&Event, &State);

/// Drives the run until it ends or waits.
pub fn drive(project: &Project, journal: &Journal, observer: Observer<'_>) -> Result<State> {
    drive_seated(project, journal, &journal.take_seat()?, observer)
}

pub(crate) fn drive_seated(
    project: &Project,
    journal: &Journal,
    _: &DriverLock,
    observer: Observer<'_>,
) -> Result<State> {
    Driver { journal, effects: &Local::new(project, journal)?, observer }.turn()
}

pub(crate) struct Driver<'a> {
    pub(crate) journal: &'a Journal,
    pub(crate) effects: &'a dyn Effects,
    pub(crate) observer: Observer<'a>,
}

impl Driver<'_> {
    /// The journal is read anew each time, since other processes add notes and switches to it.
    pub(crate) fn record(&self, event: &Event) -> Result<State> {
        self.journal.append(event)?;
        let state = self.journal.replay()?;
        (self.observer)(event, &state);
        Ok(state)
    }

    /// The state once all that has happened outside is in the journal.
    pub(crate) fn catch_up(&self) -> Result<State> {
        let mut state = self.journal.replay()?;
        // Publishing takes only the commit, and may come after the worktree was cleared away.
        if state.end.is_none() && state.step != Step::Publish {
            self.effects.mend(&state)?;
        }
        if state.rewinds_from.is_some() {
            state = self.record(&self.effects.rewind(&state)?)?;
        }
        while let Some(event) =
            if state.end.is_none() { self.effects.inspect(&state)? } else { None }
        {
            state = self.record(&event)?;
        }
        Ok(state)
    }

    fn turn(&self) -> Result<State> {
        loop {
            let state = self.catch_up()?;
            match state.next() {
                Next::Stop => return Ok(state.at_rest()),
                Next::Record(event) => drop(self.record(&event)?),
                Next::Perform(step) => self.perform(step)?,
            }
        }
    }

    fn perform(&self, step: Step) -> Result<()> {
        let state = self.record(&Event::StepStarted { step })?;
        let began = Instant::now();
        let report = |text: &str| {
            let event = Event::Activity {
                text: accord_formats::shortened(&accord_formats::one_line(text), 300),
            };
            // If the journal cannot be written, the end of the step says so.
            let _ = self.journal.append(&event);
            (self.observer)(&event, &state);
        };
        let (outcome, usage) = self.effects.perform(&state, &report)?;
        let usage = usage.lasting(began.elapsed());
        let commit = self.effects.checkpoint(&state)?;
        for event in self.effects.overlaps(&state, &commit)? {
            self.record(&event)?;
        }
        self.record(&Event::StepFinished { step, outcome, usage, commit }).map(drop)
    }
}
