//! A person's decisions.

mod allow;
mod approval;
mod approver;
mod inherited;
mod people;
mod renamed;
mod retire;
mod signatures;
pub(crate) mod terminal;
mod waivers;
