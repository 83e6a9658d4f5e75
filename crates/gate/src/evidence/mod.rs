//! Evidence: finding the tests, checks and files that are cited, and describing their results.
//!
//! The gate runs nothing. It lists each [`RequiredTest`], and asks [`TestRuns`] for the result.

mod mentions;
mod problem;
mod project_command;
mod proof;
mod required_test;
mod resolver;
mod strength;
mod test_inputs;
mod test_lookup;
mod test_run;
mod unseen;

pub use project_command::{project_test_command, read_or_empty};
pub use proof::{LandedScope, NotRun, Proof, TestRuns};
pub use required_test::{CitedBy, ClaimedBy, OldVersion, RequiredTest, StrengthCheck};
pub(crate) use resolver::Resolver;
pub use strength::{Obstacle, TestStrength, Tried, WrongVersion};
pub use test_inputs::TestInputs;
pub use test_run::{OldTest, Outcome, Rerun, Target, TestRun};
pub use unseen::is_left_to_report;
