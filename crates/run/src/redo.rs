//! `redo`: the run, and its worktree, go back to where a step began.

use accord_project::{Error, Project, Result};

use crate::driver::{Driver, Effects};
use crate::engine::{Event, State, Step, Wait};
use crate::journal::Journal;
use crate::local::Local;
use crate::records::is_record;
use crate::worktree::Checkout;

/// Takes the run back, also one that has ended. It goes on when it is next driven.
pub fn redo(project: &Project, journal: &Journal, step: Step, note: &str) -> Result<State> {
    let (_seat, local) = (journal.take_seat()?, Local::new(project, journal)?);
    let (id, state) = (&journal.id, journal.replay()?);
    let steps = state.redoable();
    if !steps.contains(&step) {
        let names: Vec<String> = steps.iter().map(Step::to_string).collect();
        let help = if names.is_empty() {
            format!("accord resume {id}")
        } else {
            format!("choose one of: {}", names.join(", "))
        };
        return Err(Error::refused(format!("{id} has no {step} step to redo"), help));
    }
    local.mend(&state)?;
    let driver = Driver { journal, effects: &local, observer: &|_, _| {} };
    if matches!(state.wait, Some(Wait::SpecApproval { .. } | Wait::SpecEscalated)) {
        // A return may be on record that the run has yet to hear of.
        driver.catch_up()?;
    }
    let state = journal.replay()?;
    if !state.is_begun && state.rewinds_from.is_none() {
        keep_edits(journal, &state)?;
    }
    driver.record(&Event::Redo { step, note: note.trim().to_owned() })?;
    driver.catch_up()
}

/// Commits what a person has changed in the worktree, and puts that on record.
pub(crate) fn keep_edits(journal: &Journal, state: &State) -> Result<()> {
    let tree = Checkout(&state.start.worktree);
    let mut files = tree.changed_since(&state.commit)?;
    if files.is_empty() {
        return Ok(());
    }
    let commit = tree.commit_all(&format!("Keep a person's edits\n\nRun: {}", state.start.run))?;
    files.retain(|path| !is_record(state, path));
    journal.append(&Event::HandEdit { commit, files })
}

/// Puts the worktree at `state.commit`, with the later decisions and a person's edits on top.
/// It may be done twice.
pub(crate) fn rewind(state: &State) -> Result<Event> {
    let (tree, run) = (Checkout(&state.start.worktree), &state.start.run);
    let last = tree.commit_all(&format!("Keep an unfinished step\n\nRun: {run}"))?;
    let old = format!("refs/accord/undone/{run}/{last:.12}");
    tree.git(&["update-ref", &old, &last])?;
    tree.git(&["reset", "-q", "--hard", &state.commit])?;
    for (before, after) in &state.hand_edits {
        if tree.git(&["merge-base", "--is-ancestor", after, &state.commit]).is_err() {
            replay_edit(tree, before, after)?;
        }
    }
    if let Some(from) = &state.rewinds_from {
        let written =
            ["diff-tree", "-r", "--name-only", "--diff-filter=d", "-z", &state.commit, from];
        let mut records = tree.paths(&written)?;
        records.retain(|path| is_record(state, path));
        tree.restore(from, &records)?;
    }
    let mut kept = tree.changed_since(&state.commit)?;
    kept.retain(|path| !is_record(state, path));
    let subject = if kept.is_empty() { "Keep the decisions" } else { "Keep a person's edits" };
    let commit = tree.commit_all(&format!("{subject}\n\nRun: {run}"))?;
    Ok(Event::Rewound { commit, kept, old })
}

/// Where the edit rests on lines that are undone, the file stays whole as the person left it.
fn replay_edit(tree: Checkout<'_>, before: &str, after: &str) -> Result<()> {
    let as_one =
        tree.git(&["commit-tree", "-p", before, "-m", "Edit", &format!("{after}^{{tree}}")])?;
    let Err(error) = tree.git(&["cherry-pick", "--no-commit", &as_one]) else { return Ok(()) };
    let clashing = tree.paths(&["diff", "--name-only", "--diff-filter=U", "-z"])?;
    if clashing.is_empty() {
        return Err(error);
    }
    tree.git(&["add", "-A"])?;
    tree.git(&["cherry-pick", "--quit"])?;
    tree.restore(after, &clashing)
}
