//! Edit conflicts: a step has overwritten what a person committed while it ran.

use std::collections::BTreeSet;
use std::fs;

use accord_engine::{Choice, EditConflict, Event, Step};
use accord_project::Result;

use super::handle::Worktree;

/// The conflict of `step`, which has left the commit `theirs`, if there is one.
pub(crate) fn find(tree: Worktree<'_>, step: Step, theirs: &str) -> Result<Option<Event>> {
    if !step.writes() {
        return Ok(None);
    }
    let mine = tree.tree_with_hand_edits()?;
    if mine == tree.commit {
        return Ok(None);
    }
    // Merging an edit that was kept changes nothing.
    let merged = tree.git.merge(tree.commit, &mine, theirs)?;
    let lost = tree.git.changed_between(theirs, &merged.tree)?;
    let files: BTreeSet<String> = lost.into_iter().chain(merged.conflicts).collect();
    let conflict = EditConflict {
        step,
        files: Vec::from_iter(files),
        base: tree.commit.to_owned(),
        mine,
        theirs: theirs.to_owned(),
    };
    Ok((!conflict.files.is_empty()).then_some(Event::EditConflict(conflict)))
}

/// Does what the person chose. A file that they have edited again since stays as it is.
pub(crate) fn resolve(
    tree: Worktree<'_>,
    conflict: &EditConflict,
    choice: &Choice,
) -> Result<Event> {
    let git = tree.git;
    let edited_since = git.changed_since(&conflict.theirs)?;
    let mut files = conflict.files.clone();
    files.retain(|path| !edited_since.contains(path));
    let mut conflicts = Vec::new();
    match choice {
        Choice::Mine => git.restore(&conflict.mine, &files)?,
        Choice::Merge => {
            let merged = git.merge(&conflict.base, &conflict.mine, &conflict.theirs)?;
            git.restore(&merged.tree, &files)?;
            conflicts.extend(merged.conflicts.into_iter().filter(|path| files.contains(path)));
        }
        _ => {}
    }
    let commit = tree.commit_all(&format!("Settle a clash: {}", choice.name()))?;
    Ok(Event::ConflictResolved { commit, conflicts })
}

/// A refusal for each of `files` that still has conflict markers.
pub(crate) fn unmerged(tree: Worktree<'_>, files: &[String]) -> Vec<String> {
    let has_markers = |path: &&String| {
        let text = fs::read_to_string(tree.git.path(path)).unwrap_or_default();
        ["<<<<<<< ", ">>>>>>> "].iter().all(|it| text.lines().any(|line| line.starts_with(it)))
    };
    let marked = files.iter().filter(has_markers);
    marked.map(|path| format!("{path} still has conflict markers; merge both sides")).collect()
}
