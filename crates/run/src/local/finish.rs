//! Makes the approved code ready to deliver. Its markers go, and nothing else changes.

use accord_project::Result;
use accord_project::author::review::{self, ScanScope};

use super::{Turn, remarks};
use crate::engine::Outcome;
use crate::worktree::commit_work;

pub(super) fn strip(turn: &Turn<'_>) -> Result<Outcome> {
    if let Some(paths) = remarks::changed_files(turn.state)? {
        review::strip(&turn.work, &ScanScope { paths: &paths, exclude: &[] })?;
    }
    let stripped = commit_work("Strip the review markers", turn.state)?;
    // Receipts are bound to the content, comments included.
    if stripped != turn.state.commit && turn.state.start.goal.spec().is_some() {
        // The approver's decisions are in that commit, and must not be taken for an agent's.
        let mut state = turn.state.clone();
        state.commit = stripped;
        let turn = turn.local.turn(&state, turn.report)?;
        turn.prove()?;
        turn.set_aside("what changed after the approval", |_| true)?;
    }
    Ok(Outcome::Done { reply: String::new() })
}
