//! The rules. No git, disk, clock or process: everything is read through [`Snapshot`].
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod case;
mod code;
mod coverage;
pub mod datarim;
mod document;
mod evidence;
mod files;
mod finding;
mod index;
mod layout;
mod naming;
mod recheck;
mod report;
mod scope;
mod snapshot;
mod tasks;
mod wishes;

pub use case::{Case, Change, Commit, Selection, judge};
pub use code::Code;
pub use document::{Document, Format, Prose, read_text};
pub use finding::{Excerpt, Finding, Place, Severity};
pub use index::SpecSummary;
pub use layout::{Layout, Role, TaskRef};
pub use report::{Checked, Coverage, Report, SpecReport, TaskReport, Verdict, WishReport};
pub use snapshot::{Content, ReadError, Snapshot};
pub use wishes::WishVerdict;
