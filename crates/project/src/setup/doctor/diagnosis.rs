//! [`Diagnosis`]: one line of `doctor`'s answer.

use serde::Serialize;

/// The part of the set-up that a diagnosis is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// `accord.toml` and the protected branches.
    Config,
    /// Whether git runs the hooks.
    Hooks,
    /// The hooks' copy of accord.
    HookBinary,
    /// Whether git keeps tasks, plans, specs and decisions.
    Documents,
    /// The programs that run tests and checks.
    Tests,
    /// The program that signs decisions.
    Signing,
    /// The back ends of `accord run`.
    Agents,
    /// What confines the agents and checks of a run.
    Sandbox,
    /// The remote, Temporal and the workers, for runs across machines.
    Engine,
}

/// How serious a diagnosis is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// Nothing is wrong.
    Ok,
    /// The gate works, but something else may not.
    Warning,
    /// Work would get past the gate, or finished work would be refused.
    Error,
}

/// The result of one check of the set-up.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Diagnosis {
    /// What was checked.
    pub topic: Topic,
    /// How serious the result is.
    pub status: Health,
    /// What was found.
    pub message: String,
    /// What to do about it, if anything is wrong.
    pub fix: Option<String>,
}

impl Topic {
    pub(super) fn ok(self, message: impl Into<String>) -> Diagnosis {
        Diagnosis { topic: self, status: Health::Ok, message: message.into(), fix: None }
    }

    pub(super) fn problem(
        self,
        status: Health,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Diagnosis {
        Diagnosis { topic: self, status, message: message.into(), fix: Some(fix.into()) }
    }

    /// `problems`, or `message` if there are none.
    pub(super) fn problems_or_ok(
        self,
        problems: Vec<Diagnosis>,
        message: impl Into<String>,
    ) -> Vec<Diagnosis> {
        if problems.is_empty() { vec![self.ok(message)] } else { problems }
    }
}
