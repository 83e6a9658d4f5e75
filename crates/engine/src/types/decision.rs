//! The answers to what a run waits for, and who gives them.

use std::fmt;

use accord_formats::decision::Via;
use accord_formats::delivery::Limits;
use serde::{Deserialize, Serialize};

/// An answer to what a run waits for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// What was chosen.
    pub choice: Choice,
    /// Words for the agents: a rule for all later steps, or the reason for another round.
    pub comment: String,
    /// Who chose it.
    pub by: Decider,
    /// How a person's choice came about. Some stored runs lack this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<Via>,
    /// For an approval of the code, the commit that closes its review items, if it had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Whether a pause that a person has asked for is still to come afterwards.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_pause: bool,
}

impl Decision {
    /// A decision that comes with no commit.
    pub fn new(choice: Choice, comment: &str, by: Decider) -> Self {
        Self {
            choice,
            comment: comment.to_owned(),
            by,
            via: None,
            commit: None,
            keeps_pause: false,
        }
    }
}

/// One of the ways on that a waiting run offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    /// Accept the spec, the code or the push.
    Approve,
    /// Send the spec or the code back, with the comment as the reason.
    Return,
    /// End the run, or decline the push.
    Reject,
    /// Answer the agent's question with the comment.
    Answer,
    /// Go back to the builder, with the comment as a hint.
    Retry,
    /// Have an agent correct a test.
    TestIsWrong,
    /// Pause while a person edits the work.
    FixByHand,
    /// Go on without these checks. With no name given, it means all that fail.
    Skip(Vec<String>),
    /// Have the spec or the goal file reworked.
    BackToSpec,
    /// Give the builder a round beyond its limit.
    OneMoreRound,
    /// Raise the limits by this much. With no limit given, each is granted once more.
    AddBudget(Limits),
    /// End the run, marked as incomplete.
    FinishIncomplete,
    /// Keep the person's side of an edit conflict.
    Mine,
    /// Keep the agent's side of an edit conflict.
    Theirs,
    /// Merge both sides of an edit conflict.
    Merge,
    /// Go on after a pause, or try a failed step again.
    Continue,
}

impl Choice {
    /// The word that a person types for it.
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

    /// Whether the agent could do nothing with it unless there is a comment.
    pub(crate) fn needs_comment(&self) -> bool {
        matches!(self, Self::Return | Self::Answer | Self::TestIsWrong | Self::BackToSpec)
    }
}

/// Who made a decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    /// The person with this name.
    Person(String),
    /// The run itself, as its settings allow.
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

/// What the stored decisions say of a submitted spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SpecDecision {
    /// It may be built.
    Approved,
    /// The architect is to rework it.
    Returned,
    /// It was returned too often, so a person takes it over.
    Escalated,
    /// It is not to be built.
    Rejected,
}
