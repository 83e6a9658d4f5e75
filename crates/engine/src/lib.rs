//! The delivery loop as a state machine, with no disk, process or clock.
//!
//! A driver keeps a [`State`] and uses three methods:
//!
//! - [`State::next`] gives the [`Action`] that is due, such as a step to perform.
//! - [`State::apply`] adds an [`Event`], a thing that has happened, to the state.
//! - [`State::accept`] checks a person's [`Command`], and gives its events or a [`Refusal`].
//!
//! A step takes a [`StepInput`] and gives a [`StepOutput`] or a [`StepError`]. All of these
//! serialize, so the state, the steps and the person can be on different machines.
//!
//! A step calls an agent once at most, so each call is recorded as it starts and as it ends, and the
//! budget is checked before it. While a step runs, a driver watches [`State::is_stopping`].
//!
//! Stored events must keep leading where they led. So a new rule goes into `accept` or `next`, or
//! comes with a new event or field.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod machine;
#[cfg(test)]
mod tests;
mod types;

pub use machine::{
    Action, Budget, Command, Delivery, End, HandEdit, HandEdits, Instructions, Progress, Refusal,
    State, StepInput, Watched, Work,
};
pub use types::{
    CheckResult, Checks, Choice, CoverageRow, Decider, Decision, EditConflict, Edited, Event, Goal,
    GoalCheck, GoalFile, Outcome, PartialReview, Question, Remark, Review, RunId, Settings,
    SpecDecision, Spent, Start, Status, Step, StepError, StepOutput, Switch, Unit, Usage, Wait,
};
