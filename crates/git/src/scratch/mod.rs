//! A temporary checkout of one commit, in which its tests run away from the user's work tree.

mod checkout;
mod dependencies;
mod lock;

pub use checkout::Scratch;
pub use lock::ScratchLock;
