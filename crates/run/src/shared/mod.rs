//! Runs that a team shares: `[engine] kind = "temporal"`.
//!
//! Such a run's journal is on the git remote, and the local driver works on a copy of it. In a
//! person's clone the driver carries out commands, and in a worker's job it does one step.
//! Temporal only sees to it that the next job is done.

mod documents;
mod fetch;
mod follow;
mod job;
mod start;
mod temporal;

pub use fetch::fetch_runs;
pub(crate) use follow::follow;
pub use follow::{hand_over, pull};
pub use job::{Origin, do_job};
pub(crate) use start::Sharing;
pub use temporal::{describe_repository, examine_engine};
