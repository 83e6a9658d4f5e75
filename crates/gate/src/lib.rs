//! The rules. No git, disk, clock or process: everything is read through [`Snapshot`].
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod approval;
mod case;
mod code;
mod coverage;
pub mod datarim;
mod decisions;
mod document;
mod evidence;
mod files;
mod finding;
mod grounds;
mod import;
mod index;
mod layout;
mod naming;
pub mod parallel;
mod prd;
mod proof;
mod ratchet;
mod recheck;
mod report;
mod review;
mod row;
mod scope;
mod showing;
mod snapshot;
mod tasks;
mod trust;
mod wishes;

pub use approval::SpecState;
pub use case::{Case, Change, Commit, Selection, judge};
pub use code::Code;
pub use decisions::{Decisions, read_record};
pub use document::{Document, Format, Prose, read_text};
pub use finding::{Excerpt, Finding, Place, Severity};
pub use import::{Import, Source, Unreadable};
pub use index::{PrdSummary, SpecSummary, Summary};
pub use layout::{Layout, Role, TaskRef};
pub use prd::drift;
pub use proof::{Need, Outcome, Owner, Proof, Target, Trial, Trials, Untried};
pub use report::{Checked, Coverage, Report, SpecReport, TaskReport, Verdict, WishReport};
pub use review::{Standing, recorded_items};
pub use showing::{Showing, Sign};
pub use snapshot::{Content, History, ReadError, Snapshot, Written, content_digest};
pub use trust::{Trust, is_vouched_for};
pub use wishes::WishVerdict;

/// What git tells a hook about the user's checkout. Handed on to a test or to git in another
/// folder, these would point it at the wrong repository.
pub const CHECKOUT_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_IMPLICIT_WORK_TREE",
];
