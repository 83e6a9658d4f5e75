//! Showing where the work stands. Nothing here writes or runs anything.

pub mod bundle;
pub mod status;
pub mod trace;
pub mod try_it;
