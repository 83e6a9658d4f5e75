//! Doing a run's work in any clone, for a driver that keeps the state somewhere else.
//!
//! Each call checks a commit out in a temporary folder and removes it afterwards, so nothing is
//! left for the next call but what it returns and pushes. Commits travel through a git remote,
//! below `refs/accord/runs/RUN/`: `head` is the latest, and each also has a ref named after itself,
//! so that a redo can still reach it. People push their edits and decisions to `head`.

use std::cell::Cell;

use accord_engine::{Event, RunId, State, StepError, StepInput, StepOutput, Usage};
use accord_git::Checkout;
use accord_project::{ErrorKind, Project, Result};

use crate::steps::{self, Environment};
use crate::watch;
use crate::worktree::{TemporaryWorktree, Worktree, temporary_folder};

/// A clone of a run's repository, in which steps can be done.
pub struct Worker<'a> {
    /// The clone. Its files supply `accord.toml`, the templates and the task's documents.
    pub project: &'a Project,
    /// The name or URL of the remote that carries the run's commits.
    pub remote: &'a str,
}

/// The ref that has the latest commit of `run`.
pub fn head_ref(run: &RunId) -> String {
    format!("{}/head", refs_folder(run))
}

fn refs_folder(run: &RunId) -> String {
    format!("refs/accord/runs/{run}")
}

impl Worker<'_> {
    /// Does one step and pushes its commit. `report` gets a line for each thing that it does.
    pub fn perform(
        &self,
        input: &StepInput,
        report: &dyn Fn(&str),
    ) -> Result<StepOutput, StepError> {
        let used = Cell::new(Usage::default());
        let attempt = || -> Result<StepOutput> {
            let run = &input.start.run;
            let head = self.fetch(run)?;
            let worktree = TemporaryWorktree::new(self.checkout()?, &input.commit)?;
            let logs = temporary_folder()?;
            let environment = Environment {
                source: self.project,
                worktree: worktree.path(),
                logs: logs.path(),
                report,
                report_usage: &|usage| used.set(usage),
            };
            let output = steps::perform(input, environment)?;
            self.push(run, head.as_deref(), &output.commit)?;
            Ok(output)
        };
        attempt().map_err(|error| StepError {
            reason: format!("{error}; {}", error.help),
            // Git, the disk or the network may recover. A mistake in the settings will not.
            is_retryable: error.kind == ErrorKind::Failed,
            usage: used.get(),
        })
    }

    /// The events that `state` lacks: what people have pushed or changed, and a redo's rewinding.
    /// A driver applies them before it asks for the next action, and before a command.
    pub fn catch_up(&self, state: &State) -> Result<Vec<Event>> {
        let run = &state.start.run;
        let head = self.fetch(run)?;
        let tip = head.as_ref().unwrap_or(&state.commit);
        let worktree = TemporaryWorktree::new(self.checkout()?, tip)?;
        let mut current = state.clone();
        let mut events = Vec::new();
        loop {
            let tree = Worktree::new(worktree.path(), &current.start, &current.commit);
            let Some(event) = watch::next_event(self.project, tree, &current, None)? else { break };
            current.apply(&event);
            events.push(event);
        }
        if current.commit != state.commit {
            self.push(run, head.as_deref(), &current.commit)?;
        }
        Ok(events)
    }

    fn checkout(&self) -> Result<Checkout<'_>> {
        Ok(Checkout::new(self.project.top()?))
    }

    /// Fetches the run's commits, and returns its `head`, which it lacks before its first step.
    fn fetch(&self, run: &RunId) -> Result<Option<String>> {
        let git = self.checkout()?;
        git.fetch_refs(self.remote, &refs_folder(run))?;
        Ok(git.read_ref(&head_ref(run))?)
    }

    /// Fails if someone has moved `head` since it was `fetched`.
    fn push(&self, run: &RunId, fetched: Option<&str>, commit: &str) -> Result<()> {
        let own_ref = format!("{}/{commit}", refs_folder(run));
        let head = head_ref(run);
        let refs = [(head.as_str(), fetched), (own_ref.as_str(), None)];
        Ok(self.checkout()?.push_refs(self.remote, commit, &refs)?)
    }
}
