//! A PRD: free-form Markdown, from which a spec's criteria, files and non-goals are derived.
//!
//! `node` turns the Markdown into a tree of sections, and `topic` says what each is about.
//! `collect` walks that tree and picks the best source of criteria, with `statements` turning a
//! section into single criteria. Documents from OpenSpec, spec-kit and Kiro have their own readers
//! in `tools`.

mod code;
mod collect;
mod document;
mod files;
mod left_out;
mod line;
mod node;
mod outline;
mod requirement;
mod scenario;
mod statements;
mod testable;
mod tools;
mod topic;

pub(crate) use document::without_paths;
pub use document::{Prd, PrdDigest, first_addition};
pub use left_out::{ImportedWords, MissedRequirement};
pub use outline::Outline;
pub use requirement::{Basis, PrdScenario, Requirement};
pub use testable::Untestable;
pub(crate) use tools::{has_delta_heading, has_requirement_heading};
