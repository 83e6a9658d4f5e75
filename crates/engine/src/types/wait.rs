//! What a run can wait for, and the status that people see.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::question::Question;

/// Why a run cannot go on without a decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Wait {
    /// The spec is submitted.
    SpecApproval {
        /// What the architect could not settle.
        open_questions: Vec<Question>,
    },
    /// The spec was returned once too often.
    SpecEscalated,
    /// The checks pass and the reviewers approve.
    CodeApproval,
    /// An agent has asked something.
    Question {
        /// What it asks.
        question: Question,
    },
    /// Checks fail, and the settings say to ask.
    FailingChecks,
    /// The builder has had all its rounds.
    OutOfRounds,
    /// A limit of cost, tokens or time is reached.
    OutOfBudget {
        /// Which limit, in words.
        what: String,
    },
    /// A document that the run was started from has changed.
    SourcesChanged {
        /// The document's path.
        what: String,
    },
    /// An agent has overwritten what a person committed during its step.
    #[serde(rename = "clash")]
    EditConflict {
        /// The files that both changed.
        files: Vec<String>,
    },
    /// The push and the pull request need a person's approval.
    #[serde(rename = "outward")]
    PublishApproval {
        /// Why they need it.
        why: String,
    },
    /// A person asked for a stop, or is editing the work.
    Paused,
    /// A person is editing the goal file.
    GoalFile {
        /// The file's path.
        file: String,
    },
    /// A step could not be done.
    StepFailed {
        /// What went wrong.
        reason: String,
    },
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SpecApproval { .. } => write!(f, "the spec needs a person's approval"),
            Self::SpecEscalated => {
                write!(f, "the spec was returned once too often, so a person takes it over")
            }
            Self::CodeApproval => write!(f, "the code needs a person's approval"),
            Self::Question { question } => write!(f, "the agent asks: {}", question.text),
            Self::FailingChecks => write!(f, "checks fail"),
            Self::OutOfRounds => write!(f, "all rounds are used, and the work is not approved"),
            Self::OutOfBudget { what } => write!(f, "the budget is used up: {what}"),
            Self::SourcesChanged { what } => {
                write!(f, "{what} changed during the run, which can go on only with fresh tests")
            }
            Self::EditConflict { files } => {
                write!(f, "you and the agent both changed {}", files.join(", "))
            }
            Self::PublishApproval { why } => {
                write!(f, "the push and the pull request need a person's approval: {why}")
            }
            Self::Paused => write!(f, "it is paused"),
            Self::GoalFile { file } => write!(f, "it waits for your edit of {file}"),
            Self::StepFailed { reason } => f.write_str(reason),
        }
    }
}

/// Whether a run works, waits or has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It has a step to do.
    Running,
    /// It waits for a person, for a reason that no other status names.
    Waiting,
    /// The code waits for a person's approval.
    AwaitingApproval,
    /// It has stopped with criteria that are not covered.
    IncompleteScope,
    /// The agents did not get the spec or the code approved.
    Escalated,
    /// A step failed, or a person rejected the work.
    Failed,
    /// The code is approved and ready to deliver.
    Success,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(serde_json::json!(self).as_str().unwrap_or_default())
    }
}
