//! Everything that can happen in a run.

use serde::{Deserialize, Serialize};

use super::decision::{Decision, SpecDecision};
use super::outcome::{Outcome, Review, StepError, StepOutput};
use super::start::{GoalFile, Start};
use super::step::Step;
use super::usage::Usage;

/// One thing that has happened in a run. A run's state is the sum of its events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The run was created. This is always its first event.
    Started(Box<Start>),
    /// An attempt at a step has begun. If the step has an agent, so has one call of it.
    StepStarted {
        /// The step.
        step: Step,
    },
    /// An agent or a check is doing something. It changes no state.
    Activity {
        /// A line for a person who watches.
        text: String,
    },
    /// An agent has reported its usage, which then counts even if its step never finishes.
    UsageReported {
        /// All that the current attempt has used so far.
        usage: Usage,
    },
    /// An attempt has given a [`StepOutput`].
    StepFinished {
        /// The step.
        step: Step,
        /// What came of it.
        outcome: Outcome,
        /// What the whole attempt used.
        usage: Usage,
        /// The commit that it left.
        commit: String,
    },
    /// An attempt has ended with an error in place of an outcome.
    AttemptFailed(StepError),
    /// A person wants the run to stop at once, and then to pause.
    StopRequested {
        /// The person's name.
        by: String,
    },
    /// An attempt was ended on request, with all that it had started.
    StepStopped {
        /// What it had used by then.
        usage: Usage,
    },
    /// A stored decision on the submitted spec was found.
    SpecDecided {
        /// What it says.
        #[serde(rename = "ruling")]
        decision: SpecDecision,
        /// Who made it.
        who: String,
        /// Their comment.
        comment: String,
    },
    /// A document that the run was started from has changed.
    SourcesChanged {
        /// The document's path.
        what: String,
    },
    /// A person has changed the work.
    HandEdit {
        /// The commit that has the change.
        commit: String,
        /// The files changed. Decision records are not listed.
        files: Vec<String>,
    },
    /// The step that just ran has overwritten what a person committed meanwhile.
    #[serde(rename = "clash")]
    EditConflict(EditConflict),
    /// An edit conflict is resolved in the way that the person chose.
    #[serde(rename = "clash_settled")]
    ConflictResolved {
        /// The commit that has the result.
        commit: String,
        /// The files that have conflict markers, which the step's agent is to merge.
        conflicts: Vec<String>,
    },
    /// What the run waited for is decided.
    Decided(Decision),
    /// The agent is called to reply to a person. [`Event::Talked`] ends that call.
    TalkStarted {
        /// What the person said.
        said: String,
    },
    /// A person and the agent have exchanged one message each about the open question.
    Talked {
        /// What the person said.
        said: String,
        /// What the agent replied.
        reply: String,
        /// What the reply used.
        usage: Usage,
    },
    /// A person has added a rule for all later steps.
    Note {
        /// The rule.
        text: String,
    },
    /// A person has set a switch.
    Switched {
        /// Which one.
        switch: Switch,
        /// Its new position.
        on: bool,
    },
    /// A person has handed in their `REVIEW:` comments.
    RemarksSubmitted,
    /// A person has taken the run back to a step.
    Redo {
        /// The step.
        step: Step,
        /// A rule for that step and all later ones.
        note: String,
        /// The checks that a person has skipped, and that stay so.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        skipped: Vec<String>,
    },
    /// The files are back where the redone step began.
    Rewound {
        /// The commit that the step starts from.
        commit: String,
        /// The files in which a person's edits were carried over.
        kept: Vec<String>,
        /// The ref that keeps the work that was undone.
        old: String,
    },
    /// A person has rewritten one of the run's documents.
    Edited {
        /// The new version.
        edited: Edited,
        /// The person's name.
        by: String,
    },
    /// A person has ended the run before it was finished.
    Cancelled {
        /// The person's name.
        by: String,
        /// Their reason.
        comment: String,
    },
    /// A person has asked for a pull request.
    PrRequested,
    /// A person has given up on a pull request that was not opened. The result stays approved.
    PrDropped {
        /// The person's name.
        by: String,
        /// Their reason.
        comment: String,
    },
    /// Decisions that people made after the approval were added to the result.
    LateDecisions {
        /// The approved commit plus those decisions.
        commit: String,
    },
    /// The result was brought to one of the user's branches.
    Applied {
        /// The branch.
        branch: String,
        /// Its tip afterwards.
        commit: String,
    },
}

impl Event {
    /// The event that records the `output` of `step`.
    pub fn finished(step: Step, StepOutput { outcome, usage, commit }: StepOutput) -> Self {
        Self::StepFinished { step, outcome, usage, commit }
    }
}

/// Files that a person and an agent both changed during a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditConflict {
    /// The step.
    pub step: Step,
    /// The files.
    pub files: Vec<String>,
    /// The commit that the step started from.
    pub base: String,
    /// The tree of `base` with the person's edits.
    pub mine: String,
    /// The commit that the step left.
    pub theirs: String,
}

/// A person's version of one of the run's documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "document", rename_all = "snake_case")]
pub enum Edited {
    /// The spec. It is in the run's commit, and needs approval.
    Spec,
    /// The goal file.
    Goal(GoalFile),
    /// The plan.
    Plan {
        /// Its new text.
        text: String,
    },
    /// The review.
    Review(Review),
}

/// A setting that a person can change while the run works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Switch {
    /// Wait for a person whenever checks fail.
    AskOnFailure,
    /// Pause once the current step has ended.
    StopAfterStep,
}
