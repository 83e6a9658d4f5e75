//! Driving a run on this machine: a journal keeps its events, and one worktree serves all its
//! steps.

mod driver;
mod heartbeat;
mod journal;
mod location;
mod recovery;
mod stopping;
mod timeline;
mod wording;

pub use driver::Observer;
pub(crate) use driver::{Driver, create_run, refused, submit_unlocked};
pub use journal::{Entry, Journal};
pub(crate) use location::default_worktrees_folder;
pub use timeline::{TimelineEntry, timeline};
pub use wording::TimelineKind;
