//! What a person can ask of a run, and why the run may say no.

use serde::{Deserialize, Serialize};

use crate::types::{Decision, Edited, RunId, Status, Step, Switch, Unit};

/// Something that a person asks of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Decide what the run waits for.
    Decide(Decision),
    /// Answer the agent's question.
    Answer {
        /// The answer, or the number of one of the question's options.
        text: String,
        /// The person's name.
        by: String,
    },
    /// Go on, if the run only waits to be told so. Otherwise nothing happens.
    Resume {
        /// The person's name.
        by: String,
    },
    /// Call the agent whose question is open, to reply to a person.
    Talk {
        /// What the person says.
        said: String,
    },
    /// End the step that is running, and pause.
    Stop {
        /// The person's name.
        by: String,
    },
    /// Add a rule for all later steps.
    Note {
        /// The rule.
        text: String,
    },
    /// Set a switch.
    Switch {
        /// Which one.
        switch: Switch,
        /// Its new position.
        on: bool,
    },
    /// Replace one of the run's documents.
    Edit {
        /// The new version.
        edited: Edited,
        /// The person's name.
        by: String,
    },
    /// Go back to a step, even if the run has ended.
    Redo {
        /// The step.
        step: Step,
        /// A rule for that step and all later ones.
        note: String,
    },
    /// Have the `REVIEW:` comments in the code triaged and answered.
    SubmitRemarks,
    /// Open a pull request for the approved result.
    RequestPr {
        /// The person's name.
        by: String,
    },
    /// End the run, whether it works or waits.
    Cancel {
        /// The person's name.
        by: String,
        /// Their reason.
        comment: String,
    },
}

/// Why a run does not accept a [`Command`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// The run is over.
    #[error("{0} has ended")]
    Ended(RunId),
    /// There is nothing to decide.
    #[error("{run} waits for no decision")]
    NotWaiting {
        /// The run.
        run: RunId,
        /// Whether it is over.
        has_ended: bool,
    },
    /// There is no step to stop.
    #[error("{0} is not at work, and waits for you")]
    NotWorking(RunId),
    /// There is no question to talk about.
    #[error("{0} asks nothing")]
    NoQuestion(RunId),
    /// No agent may be called.
    #[error("the budget is used up, so the agent cannot reply: the run took {0}")]
    OutOfBudget(String),
    /// An amount of budget is negative, zero or no number.
    #[error("that adds no budget")]
    NoAmount,
    /// The added budget leaves a limit that is reached as it is.
    #[error("that adds no {unit}, and those are used up: {what}")]
    WrongUnit {
        /// The limit's unit.
        unit: Unit,
        /// The limit, in words.
        what: String,
    },
    /// The settings decide what the switch would.
    #[error("this run always asks when checks fail, as `human.checks.ask` is \"always\"")]
    AlwaysAsks,
    /// The run waits for another kind of answer.
    #[error("`{choice}` is no answer here: {reason}")]
    NotOffered {
        /// The choice that was made.
        choice: String,
        /// What the run waits for.
        reason: String,
        /// The choices that it offers.
        offered: Vec<String>,
    },
    /// A check that was to be skipped does not fail.
    #[error("`{name}` is no failing check")]
    NotFailing {
        /// The name that was given.
        name: String,
        /// The checks that fail.
        failing: Vec<String>,
    },
    /// The choice with this name needs a comment, and has none.
    #[error("`{0}` needs a comment")]
    NeedsComment(String),
    /// An answer has no text.
    #[error("the answer is empty")]
    EmptyAnswer,
    /// A command cannot decide on a spec. The decision must be stored in the repository, where
    /// its signature can be checked.
    #[error("{0} takes a decision on its spec only from the repository")]
    SpecDecisionNotStored(RunId),
    /// The step has never started.
    #[error("{run} has no {step} step to redo")]
    NothingToRedo {
        /// The run.
        run: RunId,
        /// The step that was asked for.
        step: Step,
        /// The steps that can be redone.
        redoable: Vec<Step>,
    },
    /// There is no code that remarks could be about.
    #[error("{0} has no code that waits for a review")]
    NoCodeToReview(RunId),
    /// There is no approved result to deliver.
    #[error("{run} is {status}, and only an approved result is delivered")]
    NotApproved {
        /// The run.
        run: RunId,
        /// Its status.
        status: Status,
        /// What would take it further.
        help: String,
    },
}

impl Refusal {
    /// Whether the command is wrong in itself, whatever state the run is in.
    pub fn is_malformed(&self) -> bool {
        matches!(self, Self::NeedsComment(_) | Self::EmptyAnswer | Self::NoAmount)
    }

    /// What the person can do next.
    pub fn help(&self) -> String {
        match self {
            Self::Ended(run) => format!("to take it up again: accord redo {run} STEP --note TEXT"),
            Self::NotWaiting { run, has_ended: false } => format!("accord resume {run}"),
            Self::NotWaiting { run, .. }
            | Self::NoCodeToReview(run)
            | Self::NotWorking(run)
            | Self::NoQuestion(run) => {
                format!("see where it stands: accord log {run}")
            }
            Self::OutOfBudget(_) => "answer the question; the run then asks for more budget".into(),
            Self::NoAmount => "give an amount above 0".into(),
            Self::WrongUnit { unit, .. } => {
                format!("add {unit} too, or give no amount to add as much again")
            }
            Self::AlwaysAsks => "change that setting in accord.toml for later runs".into(),
            Self::NotOffered { offered, .. } => format!("choose one of: {}", offered.join(", ")),
            Self::NotFailing { failing, .. } => format!("these fail: {}", failing.join(", ")),
            Self::NeedsComment(_) => "say with --comment what the agent needs to know".into(),
            Self::EmptyAnswer => "give a rule, or an option's number".into(),
            Self::SpecDecisionNotStored(_) => {
                "use `accord spec approve`, `return` or `reject`".into()
            }
            Self::NothingToRedo { run, redoable, .. } if redoable.is_empty() => {
                format!("accord resume {run}")
            }
            Self::NothingToRedo { redoable, .. } => {
                let names: Vec<String> = redoable.iter().map(Step::to_string).collect();
                format!("choose one of: {}", names.join(", "))
            }
            Self::NotApproved { help, .. } => help.clone(),
        }
    }
}
