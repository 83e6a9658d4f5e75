//! Calling a coding agent, whichever it is.

mod answer;
mod command;

use std::path::Path;
use std::time::Duration;

use accord_formats::delivery::{Backend, Role};
use accord_project::Result;

pub(crate) use answer::{Answer, Verdict};

use crate::engine::{RunId, Usage};

pub(crate) struct Call<'a> {
    pub(crate) run: &'a RunId,
    pub(crate) role: Role,
    /// From 1.
    pub(crate) iteration: u32,
    pub(crate) prompt: &'a str,
    pub(crate) worktree: &'a Path,
    /// Where the spec is in the worktree, or is to be written.
    pub(crate) spec: Option<&'a accord_formats::RepoPath>,
    pub(crate) agent: &'a Agent,
    pub(crate) timeout: Duration,
    /// Takes a line for each thing that the agent reads, edits or runs.
    pub(crate) report: &'a dyn Fn(&str),
}

/// Who takes a role.
#[derive(Clone, Debug)]
pub(crate) struct Agent {
    pub(crate) backend: Backend,
    /// The line for sh, or the path of the back end's program.
    pub(crate) program: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) allowed_tools: Vec<String>,
}

pub(crate) struct Reply {
    pub(crate) ending: Ending,
    pub(crate) usage: Usage,
}

pub(crate) enum Ending {
    /// The agent's last message.
    Said(String),
    TimedOut,
    Failed(String),
}

pub(crate) fn call(call: &Call<'_>) -> Result<Reply> {
    command::call(call)
}

impl Call<'_> {
    /// Starts `command` in the worktree, and tells it its part.
    fn prepare(&self, command: &mut std::process::Command) {
        command.current_dir(self.worktree).env("PWD", self.worktree);
        command
            .env("ACCORD_RUN", self.run.to_string())
            .env("ACCORD_ROLE", self.role.as_str())
            .env("ACCORD_ITERATION", self.iteration.to_string());
        command.envs(self.spec.map(|path| ("ACCORD_SPEC", path.as_str())));
        command.envs(self.agent.model.iter().map(|model| ("ACCORD_MODEL", model)));
    }
}
