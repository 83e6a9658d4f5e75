//! What a step gives back.

use std::collections::BTreeMap;

use accord_formats::Digest;
use accord_formats::review::{Class, ItemId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::Checks;
use super::question::Question;
use super::usage::Usage;

/// The result of a step that ran to its end, well or badly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepOutput {
    /// What came of it.
    pub outcome: Outcome,
    /// What it used.
    pub usage: Usage,
    /// The commit with all that it changed.
    pub commit: String,
}

/// A step did not reach an outcome, because of git, the disk, the network or the settings.
/// An agent that fails is no such error: that is [`Outcome::Failed`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}")]
pub struct StepError {
    /// What went wrong, and what a person can do about it.
    pub reason: String,
    /// Whether another attempt may succeed with nothing changed.
    pub is_retryable: bool,
    /// What the attempt had used by then.
    pub usage: Usage,
}

/// What came of a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outcome {
    /// The documents are committed.
    Opened {
        /// The digest of each document that the run was started from, by path.
        sources: BTreeMap<String, Digest>,
    },
    /// The spec is drafted and submitted.
    Submitted {
        /// What the architect could not settle.
        open_questions: Vec<Question>,
    },
    /// The step has done its work.
    Done {
        /// Its agent's last words.
        reply: String,
    },
    /// The new tests fail, as they must.
    Red {
        /// A digest of each test, by which a later change to it is noticed.
        tests: BTreeMap<String, Digest>,
    },
    /// The step's work cannot be used, and its agent is to try again.
    #[serde(rename = "unfit")]
    Unusable {
        /// What is wrong with it.
        problems: String,
    },
    /// The agent needs an answer first.
    Asked {
        /// What it asks.
        question: Question,
    },
    /// The checks have run.
    Checked(Checks),
    /// A reviewer has judged, and another is still to.
    PartlyReviewed(PartialReview),
    /// The last reviewer has judged. This has the judgement of all.
    Reviewed(Review),
    /// A person's comments are classified.
    Triaged {
        /// The comments, each with its class.
        remarks: Vec<Remark>,
    },
    /// The pull request is open.
    Published {
        /// Its address.
        url: String,
    },
    /// The agent was stopped at its limit of time.
    OutOfTime,
    /// The agent was stopped at its limit of cost or tokens.
    OverBudget,
    /// The agent or another program failed.
    Failed {
        /// What went wrong.
        reason: String,
    },
}

/// The reviewers' judgement of the code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// Whether all of them approve. A review with no verdict is no approval.
    pub approved: bool,
    /// What they said.
    pub reason: String,
}

impl Review {
    /// The verdict in the word that reviewers use.
    pub fn verdict(&self) -> &'static str {
        if self.approved { "APPROVED" } else { "REQUEST_CHANGES" }
    }
}

/// The judgement of those reviewers who have finished, while others have not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartialReview {
    /// How many have finished.
    pub finished: usize,
    /// What they say together.
    pub review: Review,
}

/// A person's `REVIEW:` comment, after triage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    /// The ID of its review item.
    pub id: ItemId,
    /// Where it is, as `path:line`.
    pub place: String,
    /// What it says.
    pub text: String,
    /// What kind of answer it needs.
    pub class: Class,
}
