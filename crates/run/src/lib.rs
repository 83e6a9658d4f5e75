//! Doing what `accord-engine` asks for: its steps, the agents that they call, and the local driver.
//!
//! From the bottom up:
//!
//! - `agent`, `goal_file`, `documents`, `worktree`, `remarks` and `publish` are the tools.
//! - `steps` turns a `StepInput` into a `StepOutput` in any checkout, and `watch` finds what people
//!   did between steps. Neither knows of a journal.
//! - `local` drives a run on this machine, with a journal and one worktree for all steps.
//! - [`remote`] does a step in a fresh checkout, for a driver that is somewhere else.
//! - `commands` has what a person can do with a local run, and [`inspect`] what they can see of it.
//!
//! Internal to `cargo-accord`: this API changes without notice.

mod agent;
mod commands;
mod documents;
mod goal_file;
pub mod inspect;
mod local;
mod publish;
mod remarks;
pub mod remote;
mod steps;
mod watch;
mod worktree;

pub use accord_engine as engine;
pub use agent::{Answer, Stream};
pub use commands::{
    Applied, Asked, Document, Request, Resolution, Saved, Source, Submitted, add_note, answer,
    apply, ask_question, branch_to_apply_to, commands_to_land, decide, decision_comment, diff,
    drive, edit, end_pause, fill_in_imported, pull_request, redo, request_pr, resume, set_switch,
    start, stop, submit_remarks, talk,
};
pub use local::{Entry, Journal, Observer, TimelineEntry, TimelineKind, timeline};
pub use publish::PullRequest;
pub use steps::Reply;
