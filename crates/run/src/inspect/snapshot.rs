//! A run at one moment, and what follows from that for a person.

use std::collections::BTreeSet;

use accord_engine::{RunId, State, Status, Wait};
use accord_formats::{Digest, Slug};
use accord_project::{Error, Project, Result};

use super::summary::{RunStatus, RunSummary};
use crate::local::Journal;
use crate::worktree::Worktree;

/// A run's state, and whether a process was working on it when it was read.
pub struct RunSnapshot {
    /// The journal that it was read from.
    pub journal: Journal,
    /// What the journal's events add up to.
    pub state: State,
    /// Whether a process is working on the run.
    pub is_driven: bool,
}

/// A run whose journal cannot be read.
pub struct UnreadableRun {
    /// The run's ID.
    pub id: RunId,
    /// Why the journal cannot be read.
    pub error: Error,
}

/// What a run needs a person to do.
pub enum Attention<'a> {
    /// Approve, return or reject this spec.
    ReviewSpec(&'a Slug),
    /// Approve, return or reject the code.
    ReviewCode,
    /// Answer the agent's question.
    Answer,
    /// Make one of the run's other choices.
    Decide,
    /// Continue it, because it was interrupted.
    Resume,
    /// Apply its approved result, or open a pull request.
    Deliver,
}

impl RunSnapshot {
    /// Reads the run. `is_driven` must be found out first: a process that has left by then has
    /// written all that it will.
    pub fn read(journal: Journal, is_driven: bool) -> Result<Self> {
        Ok(Self { state: journal.state()?, journal, is_driven })
    }

    /// The run in the `state` that an action has just returned.
    pub fn with_state(journal: &Journal, state: State) -> Self {
        Self { is_driven: journal.is_driven(), journal: journal.clone(), state }
    }

    /// Reads every run, the oldest first.
    pub fn all(
        project: &Project,
        is_driven: impl Fn(&Journal) -> bool,
    ) -> Vec<Result<Self, UnreadableRun>> {
        let read = |journal: Journal| {
            let id = journal.id.clone();
            let is_driven = is_driven(&journal);
            Self::read(journal, is_driven).map_err(|error| UnreadableRun { id, error })
        };
        Journal::all(project).into_iter().map(read).collect()
    }

    /// The journal's status, or `Interrupted` if that is `running` and no process is working.
    pub fn status(&self) -> RunStatus {
        match self.state.status() {
            Status::Running if !self.is_driven => RunStatus::Interrupted,
            status => RunStatus::Recorded(status),
        }
    }

    /// The run's summary, with [`Self::status`] as its status.
    pub fn summary(&self) -> RunSummary {
        let mut summary = RunSummary::new(&self.journal, &self.state);
        summary.status = self.status();
        summary
    }

    /// Whether the run has ended without success, or a step of it has failed.
    pub fn has_failed(&self) -> bool {
        match self.state.status() {
            Status::Failed => true,
            Status::IncompleteScope | Status::Escalated => self.state.has_ended(),
            Status::Running | Status::Waiting | Status::AwaitingApproval | Status::Success => false,
        }
    }

    /// What the run waits for, if a person can answer it right now.
    pub fn open_wait(&self) -> Option<&Wait> {
        self.state.progress.wait.as_ref().filter(|_| !self.is_driven && !self.state.has_ended())
    }

    /// What a person has to do. `None` if the run is working, or is over and delivered.
    pub fn attention(&self) -> Option<Attention<'_>> {
        let state = &self.state;
        Some(match (&state.progress.wait, state.start.goal.spec()) {
            _ if self.is_driven => return None,
            _ if state.awaits_delivery() => Attention::Deliver,
            _ if state.has_ended() => return None,
            (Some(Wait::SpecApproval { .. } | Wait::SpecEscalated), Some(spec)) => {
                Attention::ReviewSpec(spec)
            }
            (Some(Wait::CodeApproval), _) => Attention::ReviewCode,
            (Some(Wait::Question { .. }), _) => Attention::Answer,
            (Some(_), _) => Attention::Decide,
            (None, _) => Attention::Resume,
        })
    }

    /// Why the code cannot be approved as it is, a line for each reason.
    pub fn obstacles(&self) -> Vec<String> {
        let Some(checks) = &self.state.work.checks else { return Vec::new() };
        let uncovered: Vec<String> = checks.uncovered().iter().map(ToString::to_string).collect();
        let scope = match &uncovered[..] {
            [] => "the scope is incomplete".into(),
            open => format!("the scope is incomplete; not covered: {}", open.join(", ")),
        };
        let mut reasons = Vec::from_iter(checks.is_incomplete.then_some(scope));
        reasons.extend(checks.focus.iter().map(|wish| format!("the wish {wish} is not met")));
        reasons.extend(checks.failing().map(|check| format!("the check {} fails", check.name)));
        let is_refused = reasons.is_empty() && !checks.refusals.is_empty();
        reasons.extend(is_refused.then(|| "the gate refuses it, as Checks shows".into()));
        reasons
    }

    /// The files that were edited in the worktree after the approval, which are not delivered.
    pub fn edits_left_out(&self) -> Vec<String> {
        let state = &self.state;
        let tree = Worktree::new(self.journal.worktree(), &state.start, &state.commit);
        if self.is_driven || !state.is_deliverable() || !tree.git.exists() {
            return Vec::new();
        }
        let mut files = tree.git.uncommitted_files().unwrap_or_default();
        files.extend(tree.git.changed_between(&state.commit, "HEAD").unwrap_or_default());
        BTreeSet::from_iter(files).into_iter().filter(|path| !tree.is_record(path)).collect()
    }

    /// Whether and when an agent will read a note that is left now.
    pub fn fate_of_note(&self) -> &'static str {
        match &self.state.progress.wait {
            _ if self.state.has_agent_ahead() => "The agent gets the note at its next call.",
            Some(Wait::CodeApproval) => {
                "No agent will read the note unless you return the code or redo a step."
            }
            _ => "No agent will read the note unless you redo a step.",
        }
    }

    /// A digest of the commit and the question that a decision would be about.
    pub fn digest(&self) -> Digest {
        let state = &self.state;
        let subject =
            (&state.commit, &state.progress.wait, state.progress.iteration, state.progress.step);
        Digest::of([serde_json::to_string(&subject).unwrap_or_default()])
    }

    /// Refuses if the run has moved on since a person saw it with the digest `seen`.
    pub fn require_digest(&self, seen: &str) -> Result<()> {
        if seen == self.digest().as_str() {
            return Ok(());
        }
        let message = format!("{} has changed since it was read", self.journal.id);
        Err(Error::refused(message, "reload, read it again, and then decide"))
    }
}
