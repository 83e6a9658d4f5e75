//! The sections of `accord.toml` that configure `accord run`. The gate reads none of them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::keywords;

keywords! {
    /// The coding agent to run: Claude Code, Codex, opencode, or a command of your own.
    Backend {
        /// Claude Code.
        Claude = "claude" | "claude-code",
        /// Codex.
        Codex = "codex",
        /// opencode.
        Opencode = "opencode",
        /// The shell command in `agent.command`.
        Command = "command",
    }
}

keywords! {
    /// The job that an agent has in one step of a run.
    Role {
        /// Writes and revises the spec.
        Architect = "architect",
        /// Plans the work.
        Planner = "planner",
        /// Writes the tests before the code.
        TestWriter = "test-writer",
        /// Writes the code.
        Builder = "builder" | "editor",
        /// Reviews the finished change.
        Reviewer = "reviewer" | "verifier",
        /// Sorts review remarks into classes.
        Triage = "triage",
    }
}

/// Which coding agent `accord run` uses, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    /// The coding agent. `accord run --backend` overrides it.
    pub backend: Backend,
    /// For the `command` back end: a command line for `sh`, run in the run's worktree.
    pub command: Option<String>,
    /// The model's name. By default the back end chooses.
    pub model: Option<String>,
    /// The path of each back end's program. By default it is looked up on `PATH`.
    pub programs: BTreeMap<Backend, String>,
    /// A different back end, command or model for some roles.
    pub roles: BTreeMap<Role, RoleSettings>,
    /// The tools that an agent may use. An empty list leaves the choice to the back end.
    pub allowed_tools: Vec<String>,
    /// How many rounds the builder gets. `accord run --max-iterations` overrides it.
    pub max_iterations: NonZeroU32,
    /// The seconds that one call of an agent may take.
    pub timeout: NonZeroU32,
    /// The seconds for which an agent's CLI may print nothing before it is stopped.
    pub idle_timeout: NonZeroU32,
    /// The folder for the runs' worktrees. By default it is below
    /// `$XDG_STATE_HOME/accord/worktrees`.
    pub worktrees: Option<String>,
}

impl Default for Agent {
    fn default() -> Self {
        Self {
            backend: Backend::Claude,
            command: None,
            model: None,
            programs: BTreeMap::new(),
            roles: BTreeMap::new(),
            allowed_tools: Vec::new(),
            max_iterations: const { NonZeroU32::new(5).unwrap() },
            timeout: const { NonZeroU32::new(3600).unwrap() },
            idle_timeout: const { NonZeroU32::new(900).unwrap() },
            worktrees: None,
        }
    }
}

/// The settings of one role, where they differ from those in `[agent]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RoleSettings {
    /// The coding agent for this role.
    pub backend: Option<Backend>,
    /// For the `command` back end: this role's command line.
    pub command: Option<String>,
    /// The model for this role.
    pub model: Option<String>,
}

/// When a run stops to wait for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Human {
    /// Wait until a person approves the spec.
    pub spec: bool,
    /// Wait until a person approves the code.
    pub code: bool,
    /// What happens when checks fail.
    pub checks: HumanChecks,
}

impl Default for Human {
    fn default() -> Self {
        Self { spec: true, code: true, checks: HumanChecks::default() }
    }
}

/// What a run does about failing checks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HumanChecks {
    /// When to stop and ask a person.
    pub ask: Ask,
}

/// When failing checks make a run stop and ask a person.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ask {
    /// When they fail in the same way as in the last round, or do not start.
    #[default]
    Repeat,
    /// Whenever one fails.
    Always,
    /// Only when all rounds are used.
    Exhausted,
}

/// Spending limits. One that is not set does not apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The cost in US dollars, as the back end reports it.
    pub cost_usd: Option<f64>,
    /// The number of tokens, as the back end reports it.
    pub tokens: Option<u64>,
    /// The seconds spent working. Waiting for a person does not count.
    pub seconds: Option<u64>,
}

/// How much a run may spend.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// The limits for a whole run.
    pub run: Limits,
    /// The limits for each step of an agent.
    pub step: Limits,
}

/// How a finished run becomes a pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Delivery {
    /// Whether a person must approve the pull request first.
    pub pr: PrPolicy,
    /// The remote that the run's branch is pushed to. By default `origin`.
    pub remote: Option<String>,
}

/// Whether a pull request waits for a person.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PrPolicy {
    /// Push and open it without asking.
    #[default]
    Auto,
    /// Show it to a person before anything is pushed.
    Approve,
}

/// Where runs are kept, and who does their steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Engine {
    /// Whether a run belongs to one clone, or to everyone who shares the remote.
    pub kind: EngineKind,
    /// With `temporal`: where the steps that call an agent are done.
    pub dispatch: Dispatch,
    /// With `temporal`: the git remote that carries the runs.
    pub remote: String,
    /// With `temporal`: the name of the task queue, and of the Nomad job. By default it is made
    /// from the repository's first commit.
    pub queue: Option<String>,
}

impl Default for Engine {
    fn default() -> Self {
        Self {
            kind: EngineKind::Local,
            dispatch: Dispatch::Worker,
            remote: "origin".into(),
            queue: None,
        }
    }
}

/// Who drives a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    /// The command that you type, on your machine.
    Local,
    /// Temporal, with `accord-worker` to do the steps.
    Temporal,
}

/// Where a step that calls an agent is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Dispatch {
    /// On the worker's own machine.
    Worker,
    /// In a Nomad batch job.
    Nomad,
}
