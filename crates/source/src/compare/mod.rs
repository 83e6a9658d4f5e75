//! Comparing two versions of a test, without regard to comments and layout.

mod bodies;
mod surroundings;
mod test_file;

pub use bodies::{test_body, tests_with_bodies};
pub(crate) use test_file::starts_assertion;
pub use test_file::{TestBody, TestFile};
