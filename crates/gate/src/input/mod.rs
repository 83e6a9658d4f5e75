//! What the gate is given, and what follows from it before any rule runs.

mod change;
mod former_names;
mod gate_input;
mod landed_versions;
mod renames;
mod trust;

pub use change::{Change, Commit, FindRevert, Revert, RevertedCommit};
pub use former_names::FormerNames;
pub use gate_input::{GateInput, Selection};
pub(crate) use landed_versions::{LandedSpecs, LandedVersions};
pub(crate) use renames::Rename;
