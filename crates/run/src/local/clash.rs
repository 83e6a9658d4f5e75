//! A step that has not kept what a person committed while it ran, and the ways to settle that.

use std::collections::BTreeSet;
use std::fs;

use accord_project::Result;

use super::hands::with_hand_edits;
use crate::engine::{Choice, EditConflict, Event, State};
use crate::worktree::{Checkout, commit_work};

/// The files in which the step, whose result is `theirs`, has not kept a person's edit.
pub(super) fn found(state: &State, theirs: &str) -> Result<Option<Event>> {
    let tree = Checkout(&state.start.worktree);
    let base = &state.commit;
    let mine = with_hand_edits(state)?;
    if mine == *base || !state.step.writes() {
        return Ok(None);
    }
    // Merging an edit that was kept changes nothing.
    let merged = tree.merge(base, &mine, theirs)?;
    let files: BTreeSet<String> =
        tree.between(theirs, &merged.tree)?.into_iter().chain(merged.conflicts).collect();
    let clash = EditConflict {
        step: state.step,
        files: Vec::from_iter(files),
        base: base.clone(),
        mine,
        theirs: theirs.to_owned(),
    };
    Ok((!clash.files.is_empty()).then_some(Event::Clash(clash)))
}

/// Does what the person chose. A file that they have edited again since stays as it is.
pub(super) fn settle(state: &State, clash: &EditConflict, choice: &Choice) -> Result<Event> {
    let tree = Checkout(&state.start.worktree);
    let since = tree.changed_since(&clash.theirs)?;
    let files: Vec<String> = clash.files.iter().filter(|it| !since.contains(it)).cloned().collect();
    let mut conflicts = Vec::new();
    match choice {
        Choice::Mine => tree.restore(&clash.mine, &files)?,
        Choice::Merge => {
            let merged = tree.merge(&clash.base, &clash.mine, &clash.theirs)?;
            tree.restore(&merged.tree, &files)?;
            conflicts.extend(merged.conflicts.into_iter().filter(|path| files.contains(path)));
        }
        _ => {}
    }
    let subject = format!("Settle a clash: {}", choice.name());
    Ok(Event::ClashSettled { commit: commit_work(&subject, state)?, conflicts })
}

/// A line for each file in which a merge of a clash was left unfinished.
pub(super) fn unmerged(state: &State) -> Vec<String> {
    let has_markers = |path: &&String| {
        let text = fs::read_to_string(state.start.worktree.join(path)).unwrap_or_default();
        ["<<<<<<< ", ">>>>>>> "].iter().all(|it| text.lines().any(|line| line.starts_with(it)))
    };
    let marked = state.conflicts.iter().filter(has_markers);
    marked.map(|path| format!("{path} still has conflict markers; merge both sides")).collect()
}
