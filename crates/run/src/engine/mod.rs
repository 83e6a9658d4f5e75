//! State and event in, next step out. No disk, process or clock, so anything can drive it.
//!
//! [`State::apply`] folds in an [`Event`]; [`State::next`] says what is to happen now.

mod assumptions;
mod choices;
mod event;
mod next;
mod outcome;
#[cfg(test)]
mod properties;
mod revisions;
mod state;
mod status;
mod steps;
mod summary;
mod wait;

pub use event::{
    Brief, BriefCheck, EditConflict, Edited, Event, Goal, RunId, Settings, SpecDecision, Start,
    Switch,
};
pub use next::Next;
pub use outcome::{CheckResult, Checks, Outcome, Question, Remark, Review, Step, Usage};
pub use state::{Spent, State};
pub use status::{End, Status};
pub use wait::{Choice, Decider, Wait};
