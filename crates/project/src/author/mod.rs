//! Writes and edits the documents: tasks, PRDs, specs and review items.

pub mod cite;
pub mod draft;
pub mod evidence;
pub mod expect;
pub mod generate;
pub mod import;
pub mod new;
pub(crate) mod progress;
pub mod propose;
pub mod relink;
pub mod rename;
pub mod review;
pub mod spec;
pub mod stubs;
