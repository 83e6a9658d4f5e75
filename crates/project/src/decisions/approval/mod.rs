//! The review of a spec: `spec submit | approve | return | reject | rebase | show | log`.

mod changes;
mod log;
mod overview;
mod rebase;
mod request;
mod state_change;
mod states;
mod transaction;
mod word_diff;

pub use changes::{Changes, ReviewOutcome};
pub use log::{Entry, Log, Version, log};
pub use overview::{Overview, Shown, ready_base, show};
pub use rebase::{Rebased, RebasedApproval, rebase};
pub use request::{answer_request, open_request};
pub use state_change::StateChange;
pub use states::{StateChanged, decide, submit_rework};
pub use transaction::{NewCommit, Superseded, Target, Written};
pub use word_diff::{WordDiff, Words};
