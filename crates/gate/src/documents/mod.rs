//! Reading specs, PRDs and tasks from a [`Snapshot`] of a repository.

mod criteria;
mod criteria_index;
mod document;
mod history;
mod layout;
mod lookup;
mod snapshot;
mod successors;
mod summary;

pub(crate) use criteria::{has_criterion, is_marked_done};
pub(crate) use criteria_index::{CriteriaIndex, CriteriaSet};
pub use document::{DecodedText, Document, Format, TaskText};
pub use history::{CommitChanges, History, NamedBranch};
pub use layout::{FileKind, Layout, TaskRef};
pub(crate) use lookup::{MAX_SCANNED_BYTES, read_markers};
pub(crate) use snapshot::list_documents;
pub use snapshot::{Content, ReadError, Snapshot, content_digest, read_summary, read_text};
pub(crate) use successors::is_criterion_of;
pub use successors::{Successors, find_criterion};
pub(crate) use summary::{Cited, group_by_task};
pub use summary::{PrdSummary, SpecSummary, Summary, WishSummary};
