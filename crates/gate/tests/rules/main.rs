//! The gate's rules, tested in memory: no git, no disk and no test runner.
//!
//! A test describes a change with [`support::Repo`] and names every finding that it expects:
//!
//! ```text
//! finished().delete(TESTS).refuses(&["evidence-not-found", "incomplete-scope"]);
//! ```
//!
//! The full text of those findings is kept in `snapshots/`, by [`messages`].
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod approval;
mod criteria;
mod evidence;
mod files;
mod imported;
mod landed;
mod landed_edits;
mod landed_wishes;
mod languages;
mod layouts;
mod messages;
mod names;
mod phases;
mod prd;
mod report;
mod revert;
mod review;
mod scope;
mod scripts;
mod signatures;
mod strength;
mod superseding;
mod support;
mod test_results;
mod weakened_policy;
mod weakened_specs;
mod weakened_tasks;
mod wish_proofs;
mod wishes;
