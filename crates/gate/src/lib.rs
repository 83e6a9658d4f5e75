//! The rules. No git, disk, clock or process: everything is read through [`Snapshot`].
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod approval;
mod case;
mod coverage;
pub mod datarim;
mod decisions;
mod document;
mod evidence;
mod files;
mod findings;
mod grounds;
mod import;
mod index;
mod inputs;
mod landed;
mod layout;
mod naming;
mod own_tests;
mod prd;
mod proof;
mod ratchet;
mod renamed;
mod report;
mod results;
mod revert;
mod review;
mod row;
mod scope;
mod scripts;
mod showing;
mod snapshot;
mod spec_check;
mod superseding;
mod tasks;
mod trust;
mod wishes;

use accord_parallel as parallel;

pub use approval::SpecState;
pub use case::{Change, Commit, GateInput, Selection, judge};
pub use decisions::{Decisions, read_record};
pub use document::{Document, Format, TaskText, read_text};
pub use findings::{
    Code, Excerpt, Finding, FindingSubject, MendedBy, Place, Remedy, Severity, Topic,
};
pub use import::{Import, Source, Unreadable};
pub use index::{PrdSummary, SpecSummary, Summary, WishSummary};
pub use inputs::TestInputs;
pub use layout::{FileKind, Layout, TaskRef};
pub use own_tests::{hints, project_test_command};
pub use proof::{
    CitedBy, ClaimedBy, LandedScope, NotRun, OldTest, OldVersion, Outcome, Proof, RequiredTest,
    Rerun, Target, TestRun, TestRuns,
};
pub use renamed::FormerNames;
pub use report::{
    Checked, Coverage, Report, ReportData, SpecReport, TaskReport, Verdict, WishReport,
};
pub use revert::{FindRevert, Revert, RevertedCommit};
pub use review::{ReviewItemStatus, recorded_items};
pub use scripts::ChangedScript;
pub use showing::{EvidenceResult, WishResult};
pub use snapshot::{CommitChanges, Content, History, ReadError, Snapshot, content_digest};
pub use superseding::{Successors, find_criterion};
pub use trust::{Trust, is_vouched_for};
pub use wishes::WishVerdict;
