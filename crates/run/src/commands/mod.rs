//! What a person can do with a run on this machine. The terminal and the page both call these.

mod apply;
mod ask;
mod decide;
mod edit;
mod imported;
mod instruct;
mod late_decisions;
mod live_run;
mod pull_request;
mod scenarios;
mod start;
mod submitted;

pub use apply::{Applied, Saved, apply, branch_to_apply_to};
pub use ask::{Asked, ask_question};
pub use decide::{answer, decide, drive, end_pause, resume};
pub use edit::{Document, edit};
pub use imported::fill_in_imported;
pub use instruct::{add_note, redo, set_switch, stop, submit_remarks, talk};
pub use pull_request::{diff, pull_request, request_pr};
pub use start::{Request, Source, commands_to_land, start};
pub(crate) use submitted::run_with_spec;
pub use submitted::{Resolution, Submitted, decision_comment};
