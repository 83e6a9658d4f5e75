//! `prove` and `gate --prove`: run the tests and checks that documents cite, and keep the results.

mod action;
mod commands;
mod context;
mod evidence;
mod old_tests;
mod overlay;
mod red;
mod results;
mod scratch;
mod statuses;
mod strength;
mod suites;
mod unrun;
mod verdict;
mod wishes;

pub use action::{Proved, Request, prove, prove_matching};
pub use commands::has_command;
pub use statuses::StatusChange;
pub use verdict::{prove_and_judge, prove_and_judge_ci};
pub use wishes::ProvenWish;
