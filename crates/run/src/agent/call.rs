//! What a back end is given for one call, and how the call can end.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use accord_engine::{RunId, Usage};
use accord_formats::RepoPath;
use accord_formats::delivery::{Limits, Role};
use accord_prove::sandbox::Sandbox;

use super::select::Agent;
use crate::worktree::AGENT_EMAIL;

/// One call of an agent.
pub(crate) struct Call<'a> {
    pub(crate) run: &'a RunId,
    pub(crate) role: Role,
    /// The round, from 1.
    pub(crate) iteration: u32,
    pub(crate) prompt: &'a str,
    pub(crate) worktree: &'a Path,
    /// The limits of the run's checks, to which the agent's own needs are added.
    pub(crate) sandbox: &'a Sandbox,
    /// The folder in which accord's MCP server leaves the agent's question.
    pub(crate) questions: Option<&'a Path>,
    /// Where the spec is in the worktree, or is to be written.
    pub(crate) spec: Option<&'a RepoPath>,
    pub(crate) agent: &'a Agent,
    pub(crate) timeout: Duration,
    /// How long a CLI may print nothing.
    pub(crate) idle_timeout: Duration,
    /// The cost and tokens past which a CLI is stopped.
    pub(crate) budget: Limits,
    /// Takes a line for each thing that the agent reads, edits or runs.
    pub(crate) report: &'a dyn Fn(&str),
    /// Takes all that the call has used so far, as soon as that is known.
    pub(crate) report_usage: &'a dyn Fn(Usage),
}

/// How a call ended.
pub(crate) enum Ending {
    /// The agent finished, and this is its last message.
    Said(String),
    TimedOut,
    OverBudget,
    Failed(String),
}

impl Call<'_> {
    /// Makes `command` start in the worktree, with the variables that tell the agent its role.
    pub(super) fn prepare(&self, command: &mut Command) {
        command.current_dir(self.worktree).env("PWD", self.worktree);
        command
            .env("GIT_COMMITTER_EMAIL", AGENT_EMAIL)
            .env("ACCORD_RUN", self.run.as_str())
            .env("ACCORD_ROLE", self.role.as_str())
            .env("ACCORD_ITERATION", self.iteration.to_string());
        command.envs(self.spec.map(|path| ("ACCORD_SPEC", path.as_str())));
        command.envs(self.agent.model.iter().map(|model| ("ACCORD_MODEL", model)));
    }
}
