//! What a run can wait for, and the answers to each.

use std::fmt;

use accord_formats::delivery::Limits;
use serde::{Deserialize, Serialize};

use super::Question;

#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Wait {
    SpecApproval {
        open_questions: Vec<Question>,
    },
    /// The spec was returned once too often.
    SpecEscalated,
    CodeApproval,
    Question {
        question: Question,
    },
    FailingChecks,
    OutOfRounds,
    OutOfBudget {
        what: String,
    },
    SourcesChanged {
        what: String,
    },
    Clash {
        files: Vec<String>,
    },
    /// A push and a pull request, and why a person must agree to them.
    Outward {
        why: String,
    },
    /// A person asked for the stop, or is mending the worktree.
    Paused,
    /// A person is mending the file that the run was started from.
    GoalFile {
        file: std::path::PathBuf,
    },
    StepFailed {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    Approve,
    Return,
    Reject,
    /// The comment is the rule that answers the question.
    Answer,
    /// Back to the builder, with the comment as a hint.
    Retry,
    TestIsWrong,
    FixByHand,
    /// Go on without these checks.
    Skip(Vec<String>),
    BackToSpec,
    OneMoreRound,
    /// With no limit given, each that ran out is granted once more.
    AddBudget(Limits),
    FinishIncomplete,
    Mine,
    Theirs,
    Merge,
    Continue,
}

impl Choice {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Return => "return",
            Self::Reject => "reject",
            Self::Answer => "answer",
            Self::Retry => "retry",
            Self::TestIsWrong => "test-is-wrong",
            Self::FixByHand => "fix-by-hand",
            Self::Skip(_) => "skip",
            Self::BackToSpec => "back-to-spec",
            Self::OneMoreRound => "one-more-round",
            Self::AddBudget(_) => "add-budget",
            Self::FinishIncomplete => "finish-incomplete",
            Self::Mine => "mine",
            Self::Theirs => "theirs",
            Self::Merge => "merge",
            Self::Continue => "continue",
        }
    }

    pub(crate) fn needs_comment(&self) -> bool {
        matches!(self, Self::Return | Self::Answer | Self::TestIsWrong | Self::BackToSpec)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    Person(String),
    Automatic,
}

impl fmt::Display for Decider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Person(name) => name,
            Self::Automatic => "automatic",
        })
    }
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
            Self::Clash { files } => {
                write!(f, "you and the agent both changed {}", files.join(", "))
            }
            Self::Outward { why } => {
                write!(f, "the push and the pull request need a person's approval: {why}")
            }
            Self::Paused => write!(f, "it is paused"),
            Self::GoalFile { file } => write!(f, "it waits for your edit of {}", file.display()),
            Self::StepFailed { reason } => f.write_str(reason),
        }
    }
}
