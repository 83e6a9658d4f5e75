//! The steps of a run.

use std::fmt;

use accord_formats::delivery::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One stage of a run.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Commits the task's documents on top of the base.
    Open,
    /// The architect drafts the spec, which is then submitted.
    Spec,
    /// The planner writes a plan for the builder.
    Plan,
    /// The test writer writes a test for each criterion.
    Tests,
    /// Runs the new tests, which must fail.
    Red,
    /// The builder writes the code.
    Build,
    /// Runs the tests, the checks and the gate.
    Checks,
    /// The reviewers judge the change.
    Review,
    /// An agent classifies a person's `REVIEW:` comments.
    Triage,
    /// Removes the `REVIEW:` comments, so that the branch can be delivered.
    Finish,
    /// Pushes the branch and opens a pull request.
    Publish,
}

impl Step {
    /// The steps that a person can take a run back to.
    pub(crate) const REDOABLE: [Self; 7] = [
        Self::Spec,
        Self::Plan,
        Self::Tests,
        Self::Build,
        Self::Checks,
        Self::Review,
        Self::Triage,
    ];

    /// Its name in progress output.
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Worktree",
            Self::Spec => "Architect",
            Self::Plan => "Planner",
            Self::Tests => "Test writer",
            Self::Red => "Red run",
            Self::Build => "Builder",
            Self::Checks => "Checks",
            Self::Review => "Reviewer",
            Self::Triage => "Triage",
            Self::Finish => "Finish",
            Self::Publish => "Pull request",
        }
    }

    /// Whether its agent may change files.
    pub fn writes(self) -> bool {
        matches!(self, Self::Spec | Self::Tests | Self::Build)
    }

    /// The role of the agent that does it. `None` if accord does it.
    pub fn role(self) -> Option<Role> {
        Some(match self {
            Self::Spec => Role::Architect,
            Self::Plan => Role::Planner,
            Self::Tests => Role::TestWriter,
            Self::Build => Role::Builder,
            Self::Review => Role::Reviewer,
            Self::Triage => Role::Triage,
            Self::Open | Self::Red | Self::Checks | Self::Finish | Self::Publish => return None,
        })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Parses a step that can be redone, from its own name or its agent's.
impl std::str::FromStr for Step {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let word = typed.trim().to_lowercase().replace(['_', ' '], "-");
        let word = match word.as_str() {
            "code" | "implement" => "build",
            "test" => "tests",
            "check" => "checks",
            other => other,
        };
        let role = word.parse::<Role>().ok();
        let is_named =
            |step: &Self| step.to_string() == word || (role.is_some() && step.role() == role);
        Self::REDOABLE.into_iter().find(is_named).ok_or_else(|| {
            format!("the steps are {}", Self::REDOABLE.map(|step| step.to_string()).join(", "))
        })
    }
}
