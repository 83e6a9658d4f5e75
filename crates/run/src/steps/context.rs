//! What every step has to work with.

use std::cell::Cell;
use std::path::Path;
use std::time::Instant;

use accord_engine::{StepInput, Usage};
use accord_formats::RepoPath;
use accord_project::judge::sandbox;
use accord_project::{Project, Result};
use accord_prove::sandbox::Sandbox;

use crate::worktree::Worktree;

/// Where on this machine a step is done, and whom it reports to.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    /// The checkout that supplies `accord.toml`, the templates and the task's documents. No step
    /// changes its files.
    pub(crate) source: &'a Project,
    /// A checkout of the step's commit, in the same repository.
    pub(crate) worktree: &'a Path,
    /// A folder for the prompts and long outputs that a person may want to read.
    pub(crate) logs: &'a Path,
    /// Takes a line for each thing that the step does.
    pub(crate) report: &'a dyn Fn(&str),
    /// Takes all that the step has used so far, whenever that grows.
    pub(crate) report_usage: &'a dyn Fn(Usage),
}

/// A step that is being done.
pub(super) struct Context<'a> {
    pub(super) input: &'a StepInput,
    pub(super) environment: Environment<'a>,
    /// The worktree, for its documents.
    pub(super) project: Project,
    /// The worktree, for git.
    pub(super) tree: Worktree<'a>,
    used: Cell<Usage>,
    began: Instant,
}

impl<'a> Context<'a> {
    pub(super) fn new(input: &'a StepInput, environment: Environment<'a>) -> Result<Self> {
        Ok(Self {
            input,
            environment,
            project: environment.source.open_run_worktree(environment.worktree)?,
            tree: Worktree::new(environment.worktree, &input.start, &input.commit),
            used: Cell::default(),
            began: Instant::now(),
        })
    }

    pub(super) fn report(&self, line: &str) {
        (self.environment.report)(line);
    }

    /// A new sandbox for commands in the worktree.
    pub(super) fn sandbox(&self) -> Result<Sandbox> {
        sandbox::for_run(self.environment.source, self.environment.worktree)
    }

    /// What the step's agent has used so far.
    pub(super) fn usage(&self) -> Usage {
        self.used.get()
    }

    /// Reports the new total at once, so that a crash does not lose it.
    pub(super) fn set_usage(&self, total: Usage) {
        if self.used.replace(total) != total {
            (self.environment.report_usage)(total.with_duration(self.began.elapsed()));
        }
    }

    /// The text of a file in the worktree. `None` if it is missing or no text.
    pub(super) fn read(&self, path: &RepoPath) -> Option<String> {
        self.project.read(path).ok().flatten()
    }

    pub(super) fn text_at(&self, commit: &str, path: &RepoPath) -> Option<String> {
        self.tree.git.file_at(commit, path.as_str())
    }

    /// Undoes all that has changed during the step, except what a person has committed.
    pub(super) fn undo_all(&self, what: &str) -> Result<()> {
        self.tree.undo_step_changes(what, self.environment.report, |_| true).map(drop)
    }
}
