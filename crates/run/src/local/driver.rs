//! The loop around the engine: ask what is next, have it done, and record what came of it.
//!
//! Every write to a journal is in this file.

use std::cell::Cell;
use std::time::Instant;

use accord_engine::{
    Action, Command, Event, Refusal, Start, State, Step, StepInput, StepOutput, Usage,
};
use accord_formats::{one_line, shortened};
use accord_project::{Error, Project, Result};

use super::journal::{DriverLock, Journal};
use super::refresh::refresh;
use super::stopping::StopWatcher;
use super::{heartbeat, recovery};
use crate::steps::{self, Environment};
use crate::worktree::{Worktree, conflicts};
use crate::{trust, watch};

/// A longer line of activity is shortened.
const MAX_ACTIVITY: usize = 300;

/// A function that is told each event of a run, with the state in which it happened.
pub type Observer<'a> = &'a dyn Fn(&Event, &State);

/// The one process that may change a run and its worktree, for as long as this lives.
pub(crate) struct Driver<'a> {
    pub(crate) journal: &'a Journal,
    /// The checkout that the run was started in.
    pub(crate) source: Project,
    observer: Observer<'a>,
    _lock: DriverLock,
}

/// Writes the first event of a new run.
pub(crate) fn create_run(journal: &Journal, start: Start) -> Result<()> {
    journal.append(&Event::Started(Box::new(start)))
}

/// Records a note, a switch or a stop. These touch no file, so another process may be driving the run.
pub(crate) fn submit_unlocked(
    project: &Project,
    journal: &Journal,
    command: Command,
) -> Result<Vec<Event>> {
    let events = accept(project, &journal.replay()?, command)?;
    events.iter().try_for_each(|event| journal.append(event))?;
    Ok(events)
}

/// The events of `command`. Those that speak in a person's name are refused to an agent.
fn accept(project: &Project, state: &State, command: Command) -> Result<Vec<Event>> {
    let mut events = state.accept(command).map_err(refused)?;
    for event in &mut events {
        if matches!(event, Event::RemarksSubmitted | Event::PrRequested) {
            continue;
        }
        let via = project.require_person(&format!("steer the run {}", state.start.run))?;
        if let Event::Decided(decision) = event {
            decision.via = Some(via);
        }
    }
    Ok(events)
}

/// The engine's refusal as an error for the user.
pub(crate) fn refused(refusal: Refusal) -> Error {
    let error = if refusal.is_malformed() { Error::invalid } else { Error::refused };
    error(refusal.to_string(), refusal.help())
}

impl<'a> Driver<'a> {
    /// Takes over the run. It is refused if another process is driving it.
    pub(crate) fn open(project: &Project, journal: &'a Journal) -> Result<Self> {
        let lock = journal.lock()?;
        // A damaged journal is reported as such, before its paths are used.
        let state = journal.replay()?;
        let source = project.open_checkout(journal.checkout())?;
        let driver = Self { journal, source, observer: &|_, _| {}, _lock: lock };
        if let Some(mirror) = journal.mirror.as_ref().filter(|mirror| !mirror.is_job) {
            if journal.has_open_attempt()? {
                let id = &journal.id;
                return Err(Error::refused(
                    format!("a worker is at work on the run {id}"),
                    format!("follow it with `accord log {id}`, or stop it with `accord stop {id}`"),
                ));
            }
            refresh(&driver.source, mirror, driver.worktree(&state), &state)?;
        }
        Ok(driver)
    }

    /// As [`Driver::open`], for a command that takes a person and may change the worktree before it
    /// is submitted. `verb` goes before "the run", such as "redo a step of".
    pub(crate) fn open_for_person(
        project: &Project,
        journal: &'a Journal,
        verb: &str,
    ) -> Result<Self> {
        project.require_person(&format!("{verb} the run {}", journal.id))?;
        Self::open(project, journal)
    }

    /// The same driver, telling `observer` each event.
    pub(crate) fn observed_by(self, observer: Observer<'a>) -> Self {
        Self { observer, ..self }
    }

    /// The run's state. It is read anew each time, since other processes add notes and switches.
    pub(crate) fn state(&self) -> Result<State> {
        self.journal.replay()
    }

    pub(crate) fn worktree<'s>(&'s self, state: &'s State) -> Worktree<'s> {
        Worktree::new(self.journal.worktree(), &state.start, &state.commit)
    }

    /// The run's worktree as a project, for reading and writing its documents.
    pub(crate) fn worktree_project(&self) -> Result<Project> {
        self.source.open_run_worktree(self.journal.worktree())
    }

    /// What the step that is running or due is given.
    pub(crate) fn step_input(&self, state: &State) -> Result<StepInput> {
        let mut input = state.step_input();
        if self.journal.is_shared() {
            let settings = &mut input.start.settings;
            settings.agent = trust::with_protected_commands(&self.source, settings.agent.clone())?;
            // A job's clone has one remote, under the usual name.
            settings.delivery.remote = None;
        }
        Ok(input)
    }

    /// Where a step of this run works.
    pub(crate) fn environment<'s>(
        &'s self,
        report: &'s dyn Fn(&str),
        report_usage: &'s dyn Fn(Usage),
    ) -> Environment<'s> {
        Environment {
            source: &self.source,
            worktree: self.journal.worktree(),
            logs: &self.journal.folder,
            report,
            report_usage,
        }
    }

    /// Records what a call has used so far. If the journal cannot take that, writing the call's end
    /// reports it.
    pub(crate) fn record_usage(&self, usage: Usage) {
        let _ = self.journal.append(&Event::UsageReported { usage });
    }

    /// Adds `event` to the journal, and returns the state that it leads to.
    pub(crate) fn record(&self, event: &Event) -> Result<State> {
        let before = self.state()?;
        self.journal.append(event)?;
        (self.observer)(event, &before);
        self.state()
    }

    /// Records the events of a person's `command`, if the engine accepts it.
    pub(crate) fn submit(&self, command: Command) -> Result<State> {
        let state = self.state()?;
        let events = accept(&self.source, &state, command)?;
        events.iter().try_fold(state, |_, event| self.record(event))
    }

    /// Commits and records what a person has changed in the worktree.
    pub(crate) fn keep_hand_edits(&self) -> Result<State> {
        let state = self.state()?;
        match self.worktree(&state).commit_edits()? {
            Some(event) => self.record(&event),
            None => Ok(state),
        }
    }

    /// Makes the worktree usable again, whatever a crash has left of it.
    pub(crate) fn repair_worktree(&self, state: &State) -> Result<()> {
        recovery::repair(&self.source, self.worktree(state), state)
    }

    /// Records all that has happened outside the journal, and returns the state after that.
    pub(crate) fn catch_up(&self) -> Result<State> {
        let mut state = self.state()?;
        // Publishing uses only the commit, and may come after the worktree was removed.
        if !state.has_ended() && state.progress.step != Step::Publish {
            self.repair_worktree(&state)?;
        }
        let died = heartbeat::last_beat(&self.journal.folder);
        let does_steps = self.journal.mirror.as_ref().is_none_or(|mirror| mirror.is_job);
        while let Some(event) =
            watch::next_event(&self.source, does_steps, self.worktree(&state), &state, died)?
        {
            state = self.record(&event)?;
        }
        Ok(state)
    }

    /// Does steps until the run ends or waits.
    pub(crate) fn drive(mut self, observer: Observer<'a>) -> Result<State> {
        self.observer = observer;
        loop {
            let state = self.catch_up()?;
            match state.next() {
                Action::Stop => return Ok(state.at_rest()),
                Action::Record(event) => drop(self.record(&event)?),
                Action::Perform(step) => self.perform(step)?,
                // Catching up does these.
                Action::Rewind { .. } | Action::ResolveConflict { .. } => {}
            }
        }
    }

    /// An error goes to the person who started this process, and leaves the step unfinished.
    /// `accord resume` is then the retry.
    pub(crate) fn perform(&self, step: Step) -> Result<()> {
        let mut watcher = StopWatcher::new(self.journal);
        let state = self.record(&Event::StepStarted { step })?;
        if state.is_stopping() {
            return Ok(());
        }
        let began = Instant::now();
        let used = Cell::new(Usage::default());
        let report_usage = |usage| {
            used.set(usage);
            self.record_usage(usage);
        };
        let attempt = || self.attempt(&state, &report_usage);
        let output = heartbeat::during(&self.journal.folder, || watcher.look(), attempt);
        let event = match output {
            Ok(output) => Event::finished(step, output),
            Err(_) if watcher.has_interrupted() => {
                Event::StepStopped { usage: used.get().with_duration(began.elapsed()) }
            }
            Err(error) => return Err(error),
        };
        self.journal.mirror.iter().try_for_each(|mirror| mirror.attach_receipts(&self.source))?;
        self.record(&event).map(drop)
    }

    /// Does the step that `state` has started.
    fn attempt(&self, state: &State, report_usage: &dyn Fn(Usage)) -> Result<StepOutput> {
        let step = state.progress.step;
        let tree = self.worktree(state);
        if step == Step::Open && !state.work.has_begun() {
            recovery::create(&self.source, tree)?;
        }
        // If the journal cannot take these events, writing the step's end reports that.
        let report = |text: &str| {
            let event = Event::Activity { text: shortened(&one_line(text), MAX_ACTIVITY) };
            let _ = self.journal.append(&event);
            (self.observer)(&event, state);
        };
        let output =
            steps::perform(&self.step_input(state)?, self.environment(&report, report_usage))?;
        // The worktree is shared, so a person may have committed in it meanwhile.
        if !matches!(step, Step::Open | Step::Publish) {
            let edit = tree.find_edits_during_step()?;
            for event in edit.into_iter().chain(conflicts::find(tree, step, &output.commit)?) {
                self.record(&event)?;
            }
        }
        Ok(output)
    }
}
