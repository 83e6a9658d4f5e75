//! Bringing an approved result to a branch, or to a pull request.

mod advance;
mod apply;
mod combine;
mod github;
mod pull_request;

use accord_git::GitOptions;
use accord_project::{Error, Result};
pub use apply::{Applied, Saved, apply};
pub(crate) use pull_request::publish;
pub use pull_request::{PullRequest, pull_request, request_pr};

use crate::engine::{State, Status, Step};
use crate::journal::Journal;
use crate::worktree::Checkout;

/// The run's change up to its last finished step, as a unified diff.
pub fn diff(journal: &Journal) -> Result<String> {
    let state = journal.replay()?;
    let base = &state.start.base;
    let commit = &state.commit;
    // The journal lies in the git directory, which outlives the worktree.
    let manner = GitOptions { settings: &["core.quotePath=false"], ..GitOptions::default() };
    let text =
        Checkout(&journal.folder).git_in(manner, &["diff-tree", "-p", "-M", base, commit])?;
    Ok(if text.is_empty() { text } else { text + "\n" })
}

/// The run's state, if `state.commit` is an approved result with its markers stripped.
fn approved(journal: &Journal) -> Result<State> {
    let id = &journal.id;
    let state = journal.replay()?.at_rest();
    let status = state.status();
    if status == Status::Success || state.step == Step::Publish {
        return Ok(state);
    }
    let help = match state.choices().first() {
        Some(choice) => state.command_for(choice),
        None if state.end.is_none() => format!("accord resume {id}"),
        None => format!("see why it ended: accord log {id}"),
    };
    Err(Error::refused(format!("{id} is {status}, and only an approved result is delivered"), help))
}
