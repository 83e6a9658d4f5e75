//! What a run is started with: its name, goal, settings and base commit.

use std::collections::BTreeMap;
use std::fmt;

use accord_formats::delivery::{Agent, Ask, Budget, Delivery, Human};
use accord_formats::{Slug, TaskId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A run's name, such as `account-lockout-2`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct RunId(String);

impl RunId {
    /// The run with this name. Whoever starts a run makes sure that the name is free.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Everything that is fixed when a run starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// The run's name.
    pub run: RunId,
    /// What it is to build.
    pub goal: Goal,
    /// How it is to work.
    pub settings: Settings,
    /// The branch that gets its commits.
    pub branch: String,
    /// The commit that it builds on.
    pub base: String,
}

/// What a run is to build.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Goal {
    /// A task that has no spec yet.
    Task {
        /// The task's ID.
        task: TaskId,
        /// The name that its spec will get.
        spec: Slug,
    },
    /// A spec that is written already.
    Spec {
        /// The spec's name.
        spec: Slug,
    },
    /// A goal file, which takes the place of an approved spec.
    File(GoalFile),
}

impl Goal {
    /// The task ID or spec name by which the goal's documents are found.
    pub fn document(&self) -> Option<&str> {
        match self {
            Self::Task { task, .. } => Some(task.as_str()),
            Self::Spec { spec } => Some(spec.as_str()),
            Self::File(_) => None,
        }
    }

    /// The goal file, if the run was started from one.
    pub fn file(&self) -> Option<&GoalFile> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    /// The spec's name, unless the run was started from a goal file.
    pub fn spec(&self) -> Option<&Slug> {
        match self {
            Self::Task { spec, .. } | Self::Spec { spec } => Some(spec),
            Self::File(_) => None,
        }
    }
}

/// The content of the file given to `run --spec`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GoalFile {
    /// Where the person keeps the file, from the top of their checkout. No step opens it.
    #[serde(rename = "file")]
    pub path: String,
    /// The whole file, as it was read.
    pub text: String,
    /// What the agent is to do.
    pub goal: String,
    /// The commands that show whether it is done.
    pub checks: Vec<GoalCheck>,
    /// Extra text for the builder's prompt.
    pub implement_instructions: String,
    /// Extra text for the reviewer's prompt.
    pub review_instructions: String,
    /// The values given with `--var`.
    pub variables: BTreeMap<String, String>,
}

/// One check of a goal file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoalCheck {
    /// The name by which it is reported and skipped.
    pub name: String,
    /// A line for sh, which may have `{placeholders}`.
    pub command: String,
    /// Whether its failure keeps the work from approval.
    #[serde(default = "yes")]
    pub must_pass: bool,
}

fn yes() -> bool {
    true
}

/// A run's settings. They are copied when it starts, so that an agent cannot change them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `[agent]` of `accord.toml`, with the command line's and the goal file's changes.
    pub agent: Agent,
    /// `[human]`: what needs a person.
    pub human: Human,
    /// `[budget]`: the limits of cost, tokens and time.
    pub budget: Budget,
    /// `[delivery]`: how a pull request is opened.
    pub delivery: Delivery,
    /// Whether the run decides by itself wherever it would ask a person.
    pub autonomous: bool,
    /// Whether it ends with a pull request.
    pub opens_pr: bool,
}

impl Settings {
    /// Whether a spec is built without a person's approval.
    pub fn approves_specs(&self) -> bool {
        self.autonomous || !self.human.spec
    }

    /// Whether failing checks always wait for a person, so that no switch changes it.
    pub fn always_asks(&self) -> bool {
        !self.autonomous && self.human.checks.ask == Ask::Always
    }
}
