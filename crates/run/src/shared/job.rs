//! A worker's job: a fresh clone in which the driver catches up, and does one step at most.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use accord_engine::{Action, Event, RunId, State, Step, StepError};
use accord_formats::delivery::Dispatch;
use accord_gate::SpecState;
use accord_git::{Checkout, CloneOptions};
use accord_job::{Due, Job, Next, Task, without_passwords};
use accord_project::decisions::approval;
use accord_project::judge::gate;
use accord_project::{Assets, Error, ErrorKind, Project, Result};
use accord_prove::process::Interruption;

use super::documents;
use crate::documents::{describe_refusal, target};
use crate::local::{Driver, Journal, Mirror, Observer, is_run_name, ref_of, unreachable};
use crate::trust;
use crate::worktree::temporary_folder;

/// The name of the remote in a job's clone.
const REMOTE: &str = "origin";
/// How often a running step sends its progress, and looks for a request to stop.
const EXCHANGE: Duration = Duration::from_secs(2);

/// The repository that a job is for. Whoever runs the worker names it, and never the job.
pub enum Origin<'a> {
    /// The remote of this clone, whose objects are borrowed.
    Clone(&'a Project),
    /// The repository at this address.
    Url(&'a str),
}

/// Does `job`. A step that fails is recorded in the run, so an error means that nothing could be.
pub fn do_job(
    origin: &Origin<'_>,
    job: &Job,
    assets: &'static Assets,
    observer: Observer<'_>,
) -> Result<Next> {
    let scratch = temporary_folder()?;
    let (here, url) = match origin {
        Origin::Url(url) => (Checkout::new(scratch.path()), (*url).to_owned()),
        Origin::Clone(project) => {
            let git = Checkout::new(project.top()?);
            let remote = project.settings()?.engine.remote;
            (git, git.remote_url(&remote, false).unwrap_or(remote))
        }
    };
    let run = RunId::new(&job.run);
    let tip = match is_run_name(&job.run) {
        true => here.remote_ref(&url, &ref_of(&run)).map_err(unreachable)?,
        false => None,
    };
    let Some(tip) = tip else {
        let due = Due::End { status: "unknown".into(), failed_step: None };
        return Ok(Next { journal: String::new(), due });
    };
    if job.task == Task::Poll && job.journal.as_ref() == Some(&tip) {
        return Ok(Next { journal: tip, due: Due::Wait });
    }

    let folder = scratch.path().join("clone");
    let options = CloneOptions { url: &url, borrows: matches!(origin, Origin::Clone(_)) };
    here.clone_into(&folder, &options).map_err(unreachable)?;
    Checkout::new(&folder).fetch_refs(REMOTE, &ref_of(&run)).map_err(unreachable)?;
    let project = Project::open(&folder, assets)?;
    let mut journal = Journal::copy(&project, run, &scratch.path().join("work"), REMOTE, &tip)?;
    let mirror = journal.take_for_job()?;
    loop {
        let session = Session {
            driver: Driver::open(&project, &journal)?.observed_by(observer),
            mirror: &mirror,
        };
        match session.work(job) {
            Ok(state) => return Ok(Next { due: session.due(&state)?, journal: mirror.tip()? }),
            Err(error) if !mirror.is_outdated() => return Err(error),
            // A person's command came first. If it was another job, the run is now that one's.
            Err(error) => {
                mirror.pull()?;
                if journal.has_open_attempt()? || matches!(job.task, Task::Step(_)) {
                    let state = journal.replay()?;
                    let due = session.due(&state).map_err(|_| error)?;
                    return Ok(Next { due, journal: mirror.tip()? });
                }
            }
        }
    }
}

/// A job that has its clone.
struct Session<'a> {
    driver: Driver<'a>,
    mirror: &'a Mirror,
}

impl Session<'_> {
    fn work(&self, job: &Job) -> Result<State> {
        let journal = self.driver.journal;
        let is_open = journal.has_open_attempt()?;
        // A workflow has one job at a time, so an attempt that is still open will never end.
        match &job.task {
            Task::Cancel => {
                if is_open {
                    self.fail("the step was stopped", true)?;
                }
                if !self.driver.state()?.has_ended() {
                    let comment = "its workflow was cancelled".into();
                    self.driver.record(&Event::Cancelled { by: "Temporal".into(), comment })?;
                }
                return self.driver.state();
            }
            Task::Lost(why) if is_open || job.journal == Some(self.mirror.tip()?) => {
                self.fail(why, true)?;
            }
            _ if is_open => self.fail("its worker was lost", true)?,
            _ => {}
        }
        let Err(error) = self.advance(&job.task) else { return self.driver.state() };
        let is_due = matches!(self.driver.state()?.next(), Action::Perform(_));
        if self.mirror.is_outdated() || !(is_due || journal.has_open_attempt()?) {
            return Err(error);
        }
        // Git, the disk or the network may recover. A mistake in the settings will not.
        let why = format!("{}; {}", describe_refusal(&error), error.help);
        self.fail(&why, error.kind == ErrorKind::Failed)?;
        self.decide_automatically(|| self.driver.state())
    }

    fn advance(&self, task: &Task) -> Result<()> {
        self.prepare_source()?;
        let state = self.decide_automatically(|| self.driver.catch_up())?;
        if let (Task::Step(name), Action::Perform(step)) = (task, state.next())
            && *name == step.to_string()
        {
            trust::require_protected_checks(&self.driver.source, &state.start.goal, "HEAD")?;
            self.require_approval(step, &state)?;
            self.exchanging(|| self.driver.perform(step))?;
            self.decide_automatically(|| self.driver.catch_up())?;
        }
        Ok(())
    }

    /// Makes the clone what the person's checkout is to a local run: the protected branch, with
    /// the task's documents and the results of the run's tests.
    fn prepare_source(&self) -> Result<()> {
        let source = &self.driver.source;
        let git = Checkout::new(source.top()?);
        let branch = gate::trunk_of(source, &self.driver.state()?.start.base)?;
        git.switch_to(&branch.ok_or_else(|| {
            Error::invalid("the remote has no protected branch", "push the one with accord.toml")
        })?)?;
        self.mirror.import_receipts(source)?;
        documents::restore(git, &self.mirror.tip()?)
    }

    /// Records the decisions that the run makes by itself, on each state that `read` gives.
    fn decide_automatically(&self, read: impl Fn() -> Result<State>) -> Result<State> {
        loop {
            let state = read()?;
            let Action::Record(event) = state.next() else { return Ok(state) };
            self.driver.record(&event)?;
        }
    }

    /// A person's clone has judged the decision on the spec by its own settings. So before any
    /// work is done, the stored decision is judged again, by the protected branch's.
    fn require_approval(&self, step: Step, state: &State) -> Result<()> {
        let needs_person = step == Step::Plan && !state.start.settings.approves_specs();
        let Some(spec) = state.start.goal.spec().filter(|_| needs_person) else { return Ok(()) };
        let shown = approval::show(&self.driver.worktree_project()?, target(spec.as_str()))?;
        if shown.overview.state == SpecState::Approved {
            return Ok(());
        }
        Err(Error::refused(
            format!("{spec} has no approval that counts on the protected branch"),
            format!(
                "an approver runs `accord spec approve {spec}` in the run's worktree, and then \
                 `accord resume {}`",
                state.start.run
            ),
        ))
    }

    /// Does `work`, and meanwhile keeps the journal in step with the remote. If the run has been
    /// given to another job, the commands of this one are ended.
    fn exchanging<T>(&self, work: impl FnOnce() -> T) -> T {
        let mirror = self.mirror;
        std::thread::scope(|scope| {
            let (_alive, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                let mut interruption = None;
                while ended.recv_timeout(EXCHANGE) == Err(RecvTimeoutError::Timeout) {
                    if mirror.exchange().is_err() && mirror.is_outdated() {
                        interruption.get_or_insert_with(Interruption::begin);
                    }
                }
            });
            work()
        })
    }

    /// Records a failed attempt at the step that is running or due, so that the engine counts it.
    fn fail(&self, why: &str, is_retryable: bool) -> Result<()> {
        let mut state = self.driver.state()?;
        if !self.driver.journal.has_open_attempt()? {
            let Action::Perform(step) = state.next() else { return Ok(()) };
            state = self.driver.record(&Event::StepStarted { step })?;
        }
        // Sends the last reports of usage.
        self.mirror.exchange()?;
        let entries = self.driver.journal.entries()?.into_iter().rev();
        let mut attempt = entries.take_while(|it| !matches!(it.event, Event::StepStarted { .. }));
        let usage = attempt.find_map(|entry| match entry.event {
            Event::UsageReported { usage } => Some(usage),
            _ => None,
        });
        let reason = without_passwords(&format!("the {} step failed: {why}", state.progress.step));
        let usage = usage.unwrap_or_default().cut_off();
        self.driver
            .record(&Event::AttemptFailed(StepError { reason, is_retryable, usage }))
            .map(drop)
    }

    fn due(&self, state: &State) -> Result<Due> {
        Ok(match state.next() {
            Action::Perform(step) => Due::Step {
                name: step.to_string(),
                on_nomad: step.role().is_some()
                    && gate::policy(&self.driver.source)?.engine.dispatch == Dispatch::Nomad,
            },
            Action::Stop if state.has_ended() => {
                Due::End { status: state.status().to_string(), failed_step: state.failed_step() }
            }
            Action::Stop => Due::Wait,
            Action::Record(_) | Action::Rewind { .. } | Action::ResolveConflict { .. } => {
                return Err(Error::failed("the run has yet to catch up", "try again"));
            }
        })
    }
}
