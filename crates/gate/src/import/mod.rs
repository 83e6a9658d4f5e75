//! Imported plans: finding the files that a PRD came from, and what has changed in them since.

mod imported_prd;
mod openspec;
mod source;

pub use imported_prd::Import;
pub use source::{Source, Unreadable};
