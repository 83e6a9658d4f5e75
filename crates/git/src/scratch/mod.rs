//! A temporary checkout of one commit, in which its tests run away from the user's work tree.

mod checkout;
mod dependencies;
mod lock;

pub use checkout::Scratch;
pub(crate) use checkout::check_out_submodules;
pub use lock::ScratchLock;
