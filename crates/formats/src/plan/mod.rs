//! Importing a plan that another tool wrote (Cursor, OpenSpec, spec-kit or Kiro) as a PRD.
//!
//! [`cursor`] reads a plan in one file and [`bundle`] one in a folder. Both give a [`Plan`], which
//! writes the PRD's Markdown.

mod body;
pub mod bundle;
mod checklist;
pub mod cursor;
mod document;
pub mod folder;
mod frontmatter;
mod import_record;
mod links;
mod paths;
mod terms;
mod todo;

pub use document::Plan;
pub use import_record::{ImportRecord, body_of};
pub use paths::ImportPaths;
pub use terms::Term;
pub use todo::Todo;
