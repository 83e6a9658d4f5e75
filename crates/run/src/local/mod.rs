//! Driving a run on this machine: a journal keeps its events, and one worktree serves all its
//! steps. A shared run's journal is a copy of the one on the git remote.

mod driver;
mod heartbeat;
mod journal;
mod location;
mod lock;
mod mirror;
mod recovery;
mod refresh;
mod run_ref;
mod stopping;
mod timeline;
mod wording;

pub use driver::Observer;
pub(crate) use driver::{Driver, create_run, refused, submit_unlocked};
pub use journal::{Entry, Journal};
pub(crate) use location::worktrees_folder;
pub(crate) use lock::lock_file;
pub(crate) use mirror::Mirror;
pub(crate) use run_ref::{REFS, branch_of, is_run_name, ref_of, unreachable};
pub use timeline::{TimelineEntry, timeline};
pub use wording::TimelineKind;
