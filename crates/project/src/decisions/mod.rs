//! Records what a person decides: approvals, waivers, exceptions and retirements.

pub mod allow;
pub mod approval;
pub mod decide;
pub mod retire;
pub(crate) mod signing;
