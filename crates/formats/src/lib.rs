//! Text to typed documents with spans, and edits as byte splices. No I/O.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod code_span;
pub mod command;
pub mod config;
pub mod contract;
pub mod decision;
pub mod delivery;
pub mod expectations;
mod frontmatter;
mod ids;
mod keyword;
pub mod markdown;
mod path;
pub mod plan;
pub mod prd;
mod problem;
pub mod record;
pub mod review;
pub mod signature;
pub mod spec;
pub mod task;
mod text;
mod yaml;

pub use accord_source as source; // MOVED
pub use accord_source::{Digest, RepoPath};
pub use ids::{CriterionId, CriterionRef, Slug, TaskId, WishId};
pub use path::{Globs, InvalidGlob, entry_covers};
pub use problem::{InvalidValue, Problem, ProblemKind, Span};
pub use text::{
    DecodeError, MAX_DOCUMENT_BYTES, Splice, Text, one_line, shortened, unformatted, wording,
};
pub use yaml::{YamlError, parse_yaml, yaml_string};

/// The `YYYY-MM-DD` that `text` opens with.
pub fn leading_date(text: &str) -> Option<jiff::civil::Date> {
    jiff::civil::Date::strptime("%Y-%m-%d", text.trim().get(..10)?).ok()
}
