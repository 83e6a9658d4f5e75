//! What commits changed: those of a branch, those that touched a file, and those that were reverted.

mod commits;
mod revert;
mod versions;

pub use commits::Commits;
