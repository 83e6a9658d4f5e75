//! Putting a person's decisions on record.

pub mod allow;
pub mod approval;
pub mod decide;
pub mod retire;
pub(crate) mod signing;
