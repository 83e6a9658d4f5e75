//! The checkout in which a run works, and how a person's edits in it are kept.

pub(crate) mod conflicts;
mod hand_edits;
mod handle;
pub(crate) mod ignored;
mod rewind;
mod saves;
mod temporary;
pub(crate) mod versions;

pub(crate) use handle::{AGENT_EMAIL, Worktree, commit_message};
pub(crate) use temporary::{TemporaryWorktree, temporary_folder};
