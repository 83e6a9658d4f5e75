//! Continues runs in `accord resume` processes, which go on after the server has ended.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use accord_project::results::ErrorDetail;
use accord_project::{Error, Project, Result};
use accord_run::Journal;
use accord_run::engine::{Action, RunId, State};
use serde::Deserialize;

/// The processes that this server has started, by run.
#[derive(Default)]
pub(super) struct BackgroundRuns(Mutex<BTreeMap<RunId, Child>>);

/// The file that gets the stdout of the process.
fn result_file(project: &Project, run: &RunId) -> PathBuf {
    project.state_dir().join(format!("ui/{run}.json"))
}

impl BackgroundRuns {
    /// The processes that have not ended.
    fn running(&self) -> MutexGuard<'_, BTreeMap<RunId, Child>> {
        let mut children = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        children.retain(|_, child| matches!(child.try_wait(), Ok(None)));
        children
    }

    /// Whether a process works on the run, including one that has started and has yet to lock it.
    pub(super) fn is_driven(&self, journal: &Journal) -> bool {
        self.running().contains_key(&journal.id) || journal.is_driven()
    }

    /// Waits for a process that was just started to take the run over, or to end.
    pub(super) fn wait_for_start(&self, journal: &Journal) {
        let is_starting = || self.running().contains_key(&journal.id) && !journal.is_driven();
        for _ in (0..600).take_while(|_| is_starting()) {
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Resumes the run only if it has a step to do. Resuming a paused run would end its pause.
    pub(super) fn resume_if_ready(
        &self,
        project: &Project,
        journal: &Journal,
        state: &State,
    ) -> Result<()> {
        if state.next() == Action::Stop { Ok(()) } else { self.resume(project, journal) }
    }

    /// Starts `accord resume` for the run, unless a process works on it already. A shared run is
    /// left to the workers.
    pub(super) fn resume(&self, project: &Project, journal: &Journal) -> Result<()> {
        if journal.is_shared() {
            return accord_run::hand_over(project, journal);
        }
        // A process that has just reached a wait is about to exit, and would miss the decision.
        for _ in (0..40).take_while(|_| self.is_driven(journal)) {
            std::thread::sleep(Duration::from_millis(50));
        }
        let run = &journal.id;
        let top = project.top()?;
        let mut running = self.running();
        if running.contains_key(run) || journal.is_driven() {
            return Ok(());
        }
        let spawn = || {
            let file = result_file(project, run);
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut command = Command::new(std::env::current_exe()?);
            command.args(["resume", "--format", "json", "--", &run.to_string()]).current_dir(top);
            command.stdin(Stdio::null()).stdout(File::create(file)?).stderr(Stdio::null());
            // The run goes on after the Ctrl-C that ends the server.
            accord_os::detach(&mut command);
            command.spawn()
        };
        let child = spawn().map_err(|error| {
            let message = format!("it is on record, but {run} could not be resumed");
            Error::failed(message, format!("accord resume {run}")).because(error)
        })?;
        running.insert(run.clone(), child);
        Ok(())
    }
}

/// The error with which the run's last background process ended, if it failed.
pub(super) fn last_error(project: &Project, run: &RunId) -> Option<ErrorDetail> {
    #[derive(Deserialize)]
    struct Failure {
        error: ErrorDetail,
    }
    let bytes = fs::read(result_file(project, run)).ok()?;
    serde_json::from_slice(&bytes).ok().map(|Failure { error }| error)
}
