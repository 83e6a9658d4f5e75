//! accord's documents and records as typed values, and edits to them.
//!
//! A parser takes a [`Text`] and returns what it could read together with a list of [`Problem`]s,
//! each with its [`Span`]. An edit is a list of [`Splice`]s, so every other byte of the file stays
//! as it is. Nothing here reads files or runs git.
//!
//! Internal to `cargo-accord`: this API changes without notice.

pub mod expectations;
mod globs;
mod ids;
pub mod markdown;
pub mod plan;
pub mod prd;
pub mod progress;
mod records;
pub mod rename;
pub mod review;
mod settings;
pub mod spec;
pub mod task;
mod text;

pub use accord_source::{Digest, RepoPath};
pub use globs::{Globs, InvalidGlob, entry_covers, entry_covers_any};
pub use ids::{CriterionId, CriterionRef, Slug, TaskId, WishId};
pub use records::{contract, decision, difference, record};
pub use settings::{command, config, delivery, sandbox, signature};
pub use text::{
    DecodeError, InvalidValue, MAX_DOCUMENT_BYTES, Problem, ProblemKind, Span, Splice, Text,
    YamlError, count, leading_date, one_line, parse_yaml, revealed, shortened, unformatted,
    wording, yaml_string,
};
