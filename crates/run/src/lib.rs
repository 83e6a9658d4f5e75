//! Doing what `accord-engine` asks for: its steps, the agents that they call, and the local driver.
//!
//! From the bottom up:
//!
//! - `agent`, `goal_file`, `documents`, `worktree`, `remarks`, `publish` and `trust` are the tools.
//! - `steps` turns a `StepInput` into a `StepOutput` in any checkout, and `watch` finds what people
//!   did between steps. Neither knows of a journal.
//! - `local` drives a run on this machine, with a journal and one worktree for all steps.
//! - `shared` has that driver work on a journal that is on a git remote, for runs on Temporal.
//! - `commands` has what a person can do with a run, and [`inspect`] what they can see of it.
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
mod shared;
mod steps;
mod trust;
mod watch;
mod worktree;

pub use accord_engine as engine;
pub use accord_prove::process::Interruption;
pub use agent::{Answer, Stream};
pub use commands::{
    Applied, Asked, Document, Request, Resolution, Saved, Source, Submitted, add_note, answer,
    apply, ask_question, branch_to_apply_to, commands_to_land, decide, decision_comment, diff,
    drive, edit, end_pause, fill_in_imported, pull_request, redo, request_pr, resume, set_switch,
    start, stop, submit_remarks, talk,
};
pub use local::{Entry, Journal, Observer, TimelineEntry, TimelineKind, timeline};
pub use publish::PullRequest;
pub use shared::{
    Origin, describe_repository, do_job, examine_engine, fetch_runs, hand_over, pull,
};
pub use steps::Reply;
