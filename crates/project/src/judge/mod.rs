//! Asks the gate for a verdict on a change.
//!
//! Every verdict comes from a `GateRequest`. The commands (`range`), a CI job ([`ci`]) and the git
//! hooks differ only in how they choose its head, its base and its policy.

pub(crate) mod change;
pub mod ci;
pub mod gate;
mod ignored;
pub(crate) mod index_cache;
pub(crate) mod range;
pub mod receipts;
pub(crate) mod request;
mod revert;
pub mod sandbox;
mod summary;
mod trunk;
pub mod validator;
