//! What rules report: findings, and the table that says what each one's code means.

mod codes;
mod columns;
mod finding;

pub use codes::Code;
pub(crate) use codes::with_table_rules;
pub(crate) use columns::{InSpecCheck, OnRevert};
pub use columns::{MendedBy, Remedy, Severity, Topic};
pub(crate) use finding::short_list;
pub use finding::{Excerpt, Finding, FindingSubject, Place};
