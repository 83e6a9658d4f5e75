//! The rules of the gate. [`judge`] takes a [`GateInput`] and returns a [`Report`].
//!
//! This crate uses no git, disk, clock or process: it reads everything through [`Snapshot`].
//! Each module imports only from those that are listed below it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `judge` | Runs the rules in order, and finishes the report |
//! | [`datarim`] | Judges an expectations file as Datarim's own validator does |
//! | `rules` | The rules. Its documentation says how to add one |
//! | `scope` | Chooses the specs and tasks that a change must finish |
//! | `import` | Compares an imported PRD with the plan that it came from |
//! | `input`, `report` | What goes into the gate, and what comes out |
//! | `evidence` | Finds what a criterion or wish cites, and describes test results |
//! | `records` | Reads the decisions and review items in `.accord/` |
//! | `documents` | Reads specs, PRDs and tasks from a snapshot |
//! | `findings` | [`Finding`], and the table of [`Code`]s |
//!
//! Three words come up everywhere. The *head* is the state that is judged. The *base* is the
//! commit that it is compared with. What the protected branch already has, has *landed*.
//!
//! Internal to `cargo-accord`: this API changes without notice.

pub mod datarim;
mod documents;
mod evidence;
mod findings;
mod import;
mod input;
mod judge;
mod records;
mod report;
mod rules;
mod scope;

pub use documents::{
    CommitChanges, Content, DecodedText, Document, FileKind, Format, History, Layout, NamedBranch,
    PrdSummary, ReadError, Snapshot, SpecSummary, Successors, Summary, TaskRef, TaskText,
    WishSummary, content_digest, find_criterion, read_summary, read_text,
};
pub use evidence::{
    CitedBy, ClaimedBy, LandedScope, NotRun, Obstacle, OldTest, OldVersion, Outcome, Proof,
    RequiredTest, Rerun, StrengthCheck, Target, TestInputs, TestRun, TestRuns, TestStrength, Tried,
    WrongVersion, is_left_to_report, project_test_command, read_or_empty,
};
pub use findings::{
    Code, Excerpt, Finding, FindingSubject, FixedBy, Place, Remedy, Severity, Topic,
};
pub use import::{Import, Source, Unreadable};
pub use input::{
    Change, Commit, FindRevert, FormerNames, GateInput, Revert, RevertedCommit, Selection,
};
pub use judge::judge;
pub use records::{
    Decisions, ReviewAnswer, ReviewItemStatus, SpecState, Trust, is_signed_or_landed, read_record,
    recorded_items,
};
pub use report::{
    ChangedScript, Checked, Coverage, EvidenceResult, Report, ReportData, SpecReport, TaskReport,
    TaskWork, Verdict, WishReport, WishResult, WishVerdict,
};
