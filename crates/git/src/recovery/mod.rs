//! Putting the work tree back after a hook has refused a git command that had changed it.

mod ignored;
mod operation;
mod progress;
mod undo;

pub use ignored::SavedFiles;
pub use operation::Operation;
pub use undo::Undo;
