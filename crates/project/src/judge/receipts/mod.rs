//! Receipts: the stored results of `accord prove`. With them the gate and the hooks know that a test
//! passed without running it.

mod lookup;
mod merges;
mod receipt;
mod store;
mod transfer;

pub(super) use lookup::Receipts;
pub(super) use merges::Ancestry;
pub(crate) use merges::remember_merge;
pub(crate) use receipt::{FinishedRun, known_strengths, save};
pub use transfer::{Exported, export, import};
