//! Taking the worktree back to where a step began.

use accord_project::Result;

use super::hands::HAND_EDIT;
use crate::engine::{Event, State};
use crate::records::is_record;
use crate::worktree::{Checkout, commit_work};

/// Puts the worktree at `state.commit`, with the later decisions and a person's edits on top.
/// It may be done twice.
pub(super) fn rewind(state: &State) -> Result<Event> {
    let tree = Checkout(&state.start.worktree);
    let run = &state.start.run;
    let last = commit_work("Keep an unfinished step", state)?;
    let old = format!("refs/accord/undone/{run}/{last:.12}");
    tree.git(&["update-ref", &old, &last])?;
    tree.git(&["reset", "-q", "--hard", &state.commit])?;
    for (before, after) in &state.hand_edits {
        if !tree.contains(&state.commit, after)? {
            replay_edit(tree, before, after)?;
        }
    }
    if let Some(from) = &state.rewinds_from {
        let mut records = tree.between_as("d", &state.commit, from)?;
        records.retain(|path| is_record(state, path));
        tree.restore(from, &records)?;
    }
    let mut kept = tree.changed_since(&state.commit)?;
    kept.retain(|path| !is_record(state, path));
    let subject = if kept.is_empty() { "Keep the decisions" } else { HAND_EDIT };
    Ok(Event::Rewound { commit: commit_work(subject, state)?, kept, old })
}

/// Where the edit rests on lines that are undone, the file stays whole as the person left it.
fn replay_edit(tree: Checkout<'_>, before: &str, after: &str) -> Result<()> {
    let as_one = tree.commit_tree(after, &[before], "Edit")?;
    let Err(error) = tree.git(&["cherry-pick", "--no-commit", &as_one]) else { return Ok(()) };
    let clashing = tree.paths(&["diff", "--name-only", "--diff-filter=U", "-z"])?;
    if clashing.is_empty() {
        return Err(error);
    }
    tree.git(&["add", "-A"])?;
    tree.git(&["cherry-pick", "--quit"])?;
    tree.restore(after, &clashing)
}
