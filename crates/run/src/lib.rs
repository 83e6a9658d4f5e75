//! The delivery loop: a pure state machine, its journal, and the effects that it asks for.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod agent;
mod ask;
mod deliver;
mod driver;
mod edit;
pub mod engine;
mod goal_file;
mod ignored;
mod imported;
pub mod inspect;
mod journal;
mod local;
mod moved;
mod person;
mod placeholders;
mod question;
mod records;
mod redo;
mod scenarios;
mod start;
mod submitted;
mod timeline;
mod worktree;

pub use agent::{Answer, Stream};
pub use ask::{Asked, ask_question};
pub use deliver::{Applied, PullRequest, Saved, apply, diff, pull_request, request_pr};
pub use driver::{Observer, drive};
pub use edit::{Document, edit};
pub use imported::fill_in_imported;
pub use journal::{Entry, Journal};
pub use local::submit_remarks;
pub use local::talk::{Reply, talk};
pub use person::{answer, decide, resume, tell, waiting_runs};
pub use redo::redo;
pub use scenarios::fill_in_scenarios;
pub use start::{Request, Source, commands_to_land, start};
pub use submitted::{Resolution, Submitted, decision_comment, run_with_spec};
pub use timeline::{TimelineEntry, TimelineKind, describe, timeline};
