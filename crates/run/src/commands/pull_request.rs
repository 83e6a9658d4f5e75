//! Looking at a run's result, and asking for its pull request.

use accord_engine::{Command, State};
use accord_git::Checkout;
use accord_project::{Project, Result};

use super::late_decisions;
use crate::local::{Driver, Journal, refused};
use crate::publish::PullRequest;

/// The run's change up to its last finished step, as a unified diff.
pub fn diff(journal: &Journal, binary_as_text: bool) -> Result<String> {
    let state = journal.replay()?;
    // The journal is in the git directory, which outlives the worktree.
    Ok(Checkout::new(&journal.folder).diff(&state.start.base, &state.commit, binary_as_text)?)
}

/// The pull request that the run would open now. Nothing is sent.
pub fn pull_request(project: &Project, journal: &Journal) -> Result<PullRequest> {
    PullRequest::draft(project, &journal.replay()?.step_input())
}

/// Asks for a pull request. It is opened, or waits for approval, when the run is next driven.
pub fn request_pr(project: &Project, journal: &Journal) -> Result<State> {
    let driver = Driver::open(project, journal)?;
    let state = driver.state()?.at_rest();
    state.check_deliverable().map_err(refused)?;
    late_decisions::add_to_result(project, &driver, state)?;
    Ok(driver.submit(Command::RequestPr { by: project.user()? })?.at_rest())
}
