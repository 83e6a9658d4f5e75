//! The rules for a task in scope: its files are sound, and no wish fails.

mod artifacts;
mod checker;
mod overrides;
mod spec_lookup;
mod task;
mod wish_results;
mod wishes;

pub(crate) use artifacts::check_artifacts;
pub(crate) use overrides::{FollowUps, judge_written_override};
pub(crate) use spec_lookup::SpecLookup;
pub(crate) use task::judge_task;
pub(crate) use wish_results::inspect_file;
