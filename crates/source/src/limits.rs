//! Bounds on what is read, so that no file takes unbounded time or memory.

/// The largest source file that is read.
pub const MAX_SOURCE_BYTES: u64 = 16 * 1024 * 1024;

/// The deepest nesting of modules, classes or suites that is read.
pub(crate) const MAX_DEPTH: usize = 64;
