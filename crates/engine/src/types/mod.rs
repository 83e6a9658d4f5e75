//! The values that a run is made of. Journals store them, so their JSON must stay readable.

mod checks;
mod coverage;
mod decision;
mod event;
mod outcome;
mod question;
mod start;
mod step;
mod usage;
mod wait;

pub use checks::{CheckResult, Checks};
pub use coverage::CoverageRow;
pub use decision::{Choice, Decider, Decision, SpecDecision};
pub use event::{EditConflict, Edited, Event, Switch};
pub use outcome::{Outcome, PartialReview, Remark, Review, StepError, StepOutput};
pub use question::Question;
pub use start::{Goal, GoalCheck, GoalFile, RunId, Settings, Start};
pub use step::Step;
pub use usage::{Spent, Unit, Usage};
pub use wait::{Status, Wait};
