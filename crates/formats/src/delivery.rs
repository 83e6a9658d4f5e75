//! The parts of `accord.toml` that steer `accord run`. The gate reads none of them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::keyword::keywords;

keywords! {
    Backend { Claude = "claude" | "claude-code", Codex = "codex", Opencode = "opencode", Command = "command" }
}

keywords! {
    Role {
        Architect = "architect",
        Planner = "planner",
        TestWriter = "test-writer",
        Builder = "builder" | "editor",
        Reviewer = "reviewer" | "verifier",
        Triage = "triage",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    pub backend: Backend,
    /// For the `command` back end: a line for sh.
    pub command: Option<String>,
    pub model: Option<String>,
    /// Where a back end's program is, if not on PATH.
    pub programs: BTreeMap<Backend, String>,
    pub roles: BTreeMap<Role, RoleSettings>,
    pub allowed_tools: Vec<String>,
    pub max_iterations: NonZeroU32,
    /// In seconds, for one call.
    pub timeout: NonZeroU32,
    /// In seconds, for an agent CLI that says nothing.
    pub idle_timeout: NonZeroU32,
    /// The folder that holds the runs' worktrees.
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoleSettings {
    pub backend: Option<Backend>,
    pub command: Option<String>,
    pub model: Option<String>,
}

/// Where a run waits for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Human {
    pub spec: bool,
    pub code: bool,
    pub checks: HumanChecks,
}

impl Default for Human {
    fn default() -> Self {
        Self { spec: true, code: true, checks: HumanChecks::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HumanChecks {
    pub ask: Ask,
}

/// When failing checks stop a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ask {
    /// When they fail as they did last round, or do not start.
    #[default]
    Repeat,
    Always,
    Exhausted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub cost_usd: Option<f64>,
    pub tokens: Option<u64>,
    pub seconds: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    pub run: Limits,
    pub step: Limits,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Delivery {
    pub pr: PrPolicy,
    /// By default `origin`.
    pub remote: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PrPolicy {
    #[default]
    Auto,
    /// A person sees the pull request before it is opened.
    Approve,
}
