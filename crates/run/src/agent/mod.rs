//! Calling a coding agent, whichever it is.

mod action;
mod answer;
mod cast;
mod claude;
mod cli;
mod codex;
mod command;
mod opencode;
pub(crate) mod routing;
mod stream;
mod tools;

use std::path::Path;
use std::time::Duration;

use accord_formats::delivery::{Backend, Limits, Role};
use accord_project::Result;

pub use answer::Answer;
pub(crate) use answer::Verdict;
pub(crate) use cast::{Agent, agent_for, anchor_programs, ensure_present, required_agents};
pub use stream::Stream;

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
    pub(crate) idle_timeout: Duration,
    /// The cost and tokens past which a CLI is stopped.
    pub(crate) budget: Limits,
    /// Takes a line for each thing that the agent reads, edits or runs.
    pub(crate) report: &'a dyn Fn(&str),
}

pub(crate) struct Reply {
    pub(crate) ending: Ending,
    pub(crate) usage: Usage,
}

pub(crate) enum Ending {
    /// The agent's last message.
    Said(String),
    TimedOut,
    OverBudget,
    Failed(String),
}

pub(crate) fn call(call: &Call<'_>) -> Result<Reply> {
    match call.agent.backend {
        Backend::Command => command::call(call),
        Backend::Claude | Backend::Codex | Backend::Opencode => cli::call(call),
    }
}

impl Call<'_> {
    /// Starts `command` in the worktree, and tells it its part.
    fn prepare(&self, command: &mut std::process::Command) {
        command.current_dir(self.worktree).env("PWD", self.worktree);
        command
            .env("GIT_COMMITTER_EMAIL", crate::worktree::AGENT_EMAIL)
            .env("ACCORD_RUN", self.run.to_string())
            .env("ACCORD_ROLE", self.role.as_str())
            .env("ACCORD_ITERATION", self.iteration.to_string());
        command.envs(self.spec.map(|path| ("ACCORD_SPEC", path.as_str())));
        command.envs(self.agent.model.iter().map(|model| ("ACCORD_MODEL", model)));
    }
}
