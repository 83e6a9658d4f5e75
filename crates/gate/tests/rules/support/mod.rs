//! What the tests of the rules share: the builder, sample documents, and decisions.

mod decisions;
mod documents;
mod repo;

pub(crate) use decisions::*;
pub(crate) use documents::*;
pub(crate) use repo::*;
