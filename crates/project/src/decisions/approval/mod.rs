//! The review of a spec: `spec submit | approve | return | reject | rebase | show | log`.

mod log;
mod overview;
mod rebase;
mod request;
mod states;
mod transaction;

pub use log::{Entry, Log, Version, log};
pub use overview::{Changes, Overview, ReviewOutcome, Shown, ready_base, show};
pub use rebase::{Rebased, RebasedApproval, rebase};
pub use request::{answer_request, open_request};
pub use states::{StateChange, StateChanged, decide, submit_rework};
pub use transaction::{NewCommit, Superseded, Target, Written};
