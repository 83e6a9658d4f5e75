//! Reading how far the work is. Nothing here writes a file or runs a test.

pub mod branch;
pub mod bundle;
pub mod launch;
pub mod names;
pub mod promises;
pub mod status;
pub mod task;
pub mod trace;
