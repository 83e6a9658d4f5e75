//! Drives a run on in an `accord resume` process of its own, which outlives the page.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use accord_project::{Error, Project, Result};
use accord_run::Journal;
use accord_run::engine::{Next, RunId, State};
use serde_json::Value;

#[derive(Default)]
pub(super) struct Waker(Mutex<BTreeMap<RunId, Child>>);

/// Where the process leaves its result.
fn result_file(project: &Project, run: &RunId) -> PathBuf {
    project.state_dir().join(format!("ui/{run}.json"))
}

impl Waker {
    /// The processes that have not ended.
    fn living(&self) -> MutexGuard<'_, BTreeMap<RunId, Child>> {
        let mut children = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        children.retain(|_, child| matches!(child.try_wait(), Ok(None)));
        children
    }

    /// Also true for the moment between a process's start and its taking the run.
    pub(super) fn is_driven(&self, journal: &Journal) -> bool {
        self.living().contains_key(&journal.id) || journal.is_driven()
    }

    /// Only if there is something to do: to a paused run, `resume` would be the word to go on.
    pub(super) fn go_on(&self, project: &Project, journal: &Journal, state: &State) -> Result<()> {
        if state.next() == Next::Stop { Ok(()) } else { self.resume(project, journal) }
    }

    pub(super) fn resume(&self, project: &Project, journal: &Journal) -> Result<()> {
        // A driver that has just come to a wait is about to leave, and would miss the decision.
        for _ in (0..40).take_while(|_| self.is_driven(journal)) {
            std::thread::sleep(Duration::from_millis(50));
        }
        let run = &journal.id;
        let top = project.top()?;
        let mut living = self.living();
        if living.contains_key(run) || journal.is_driven() {
            return Ok(());
        }
        let spawn = || {
            let file = result_file(project, run);
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut command = Command::new(std::env::current_exe()?);
            command.args(["resume", "--format", "json", "--", &run.to_string()]).current_dir(top);
            command.stdin(Stdio::null()).stdout(File::create(file)?).stderr(Stdio::null());
            // In a group of its own, it is spared the Ctrl-C that ends the page.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            command.spawn()
        };
        let child = spawn().map_err(|error| {
            let message = format!("it is on record, but {run} could not be woken: {error}");
            Error::cannot(message, format!("accord resume {run}"))
        })?;
        living.insert(run.clone(), child);
        Ok(())
    }
}

/// The error with which the run's last such process ended; null if there was none.
pub(super) fn last_error(project: &Project, run: &RunId) -> Value {
    let bytes = fs::read(result_file(project, run)).unwrap_or_default();
    serde_json::from_slice::<Value>(&bytes).unwrap_or_default()["error"].clone()
}
