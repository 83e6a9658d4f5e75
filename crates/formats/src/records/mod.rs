//! What accord stores under `.accord/`: decisions, and the contracts that they approve.

pub mod contract;
pub mod decision;
pub mod difference;
pub mod record;
