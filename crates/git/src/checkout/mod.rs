//! The git commands that a run needs, on any checkout: its own worktree, or the user's.

mod clone;
mod command;
mod history;
mod index;
mod nested;
mod refs;
mod remotes;
mod status;
mod trees;
mod worktrees;

pub use clone::CloneOptions;
pub use command::Checkout;
pub use history::{ChangeKind, LogEntry};
pub use trees::Merged;
