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

pub(super) fn publish(turn: &Turn<'_>) -> Result<Outcome> {
    let start = &turn.state.start;
    let remote = start.settings.delivery.remote.as_deref().unwrap_or("origin");
    turn.tree.git(&["push", "-q", remote, &start.branch])?;
    let shell = xshell::Shell::new()
        .map_err(|error| accord_project::Error::cannot(error.to_string(), "try again"))?;
    shell.change_dir(&start.worktree);
    let opened = shell.cmd("gh").args(["pr", "create", "--fill", "--head", &start.branch]).read();
    Ok(opened.map_or_else(
        |error| Outcome::Failed { reason: error.to_string() },
        |url| Outcome::Published { url },
    ))
}
