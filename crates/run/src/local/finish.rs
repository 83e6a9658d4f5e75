//! The last steps of a run.

use accord_project::Result;
use accord_project::review::{self, Reach};

use super::Turn;
use crate::engine::Outcome;

pub(super) fn strip(turn: &Turn<'_>) -> Result<Outcome> {
    let worktree = &turn.state.start.worktree;
    let changed = turn.tree.changed_since(&turn.state.start.base)?;
    let paths: Vec<_> =
        changed.iter().map(|path| worktree.join(path)).filter(|path| path.is_file()).collect();
    if !paths.is_empty() {
        review::strip(&turn.work, &Reach { paths: &paths, exclude: &[] })?;
    }
    Ok(Outcome::Done { reply: String::new() })
}
