//! Writes and edits the documents: tasks, PRDs, specs and review items.

pub mod draft;
pub mod expect;
pub mod generate;
pub mod import;
pub mod new;
pub mod relink;
pub mod review;
pub mod spec;
pub mod stubs;
