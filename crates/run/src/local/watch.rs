//! What has happened to a run between its steps.

use accord_project::Result;

use super::{Local, documents, ruling};
use crate::engine::{Event, State, Step, Wait};
use crate::worktree::Checkout;

pub(super) fn inspect(local: &Local<'_>, state: &State) -> Result<Option<Event>> {
    if state.step == Step::Open
        || matches!(state.wait, Some(Wait::SourcesChanged { .. } | Wait::Clash { .. }))
    {
        return Ok(None);
    }
    if let Some(event) = ruling::on_record(local, state)? {
        return Ok(Some(event));
    }
    let now = documents::sources(&local.home, &state.start.goal)?;
    let changed = state
        .sources
        .iter()
        .find(|(path, digest)| now.get(*path).is_some_and(|now| now != *digest));
    if let Some((what, _)) = changed {
        return Ok(Some(Event::SourcesChanged { what: what.clone() }));
    }
    hand_edit(state)
}

/// What an interrupted step left is that step's, and stays for its next attempt.
fn hand_edit(state: &State) -> Result<Option<Event>> {
    let tree = Checkout(&state.start.worktree);
    let files = if state.is_begun { Vec::new() } else { tree.changed_since(&state.commit)? };
    if files.is_empty() {
        return Ok(None);
    }
    let commit = tree.commit_all(&format!("Keep a person's edits\n\nRun: {}", state.start.run))?;
    Ok(Some(Event::HandEdit { commit, files }))
}
