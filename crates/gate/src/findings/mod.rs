//! What rules report: findings, and the table that says what each one's code means.

mod codes;
mod columns;
mod finding;

pub use codes::Code;
pub(crate) use codes::with_table_rules;
pub use columns::{FixedBy, Remedy, Severity, Topic};
pub(crate) use columns::{InSpecCheck, OnRevert};
pub(crate) use finding::short_list;
pub use finding::{Excerpt, Finding, FindingSubject, Place};
