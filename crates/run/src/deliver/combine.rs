//! The commit that joins a run's result with the user's branch. No file or ref is touched.

use std::collections::BTreeSet;

use accord_project::{Error, Result};

use crate::engine::{Event, State, Step};
use crate::journal::Journal;
use crate::worktree::{Checkout, message};

pub(super) struct Combined {
    pub(super) commit: String,
    /// Uncommitted files that the run already has, such as the spec that it was started from.
    pub(super) superseded: Vec<String>,
}

pub(super) fn combine(
    here: Checkout<'_>,
    journal: &Journal,
    state: &State,
    (branch, head): (&str, &str),
) -> Result<Combined> {
    let id = &journal.id;
    let result = state.commit.as_str();
    let fork = here.git(&["merge-base", head, result]).map_err(|_| {
        Error::refused(
            format!("{branch} shares no history with {id}"),
            "switch to a branch of the history that the run was started in",
        )
    })?;
    let unsaved = unsaved(here, head, result)?;
    let changed = here.between(&fork, result)?;
    let mut superseded = Vec::new();
    for path in changed.into_iter().filter(|path| unsaved.contains(path)) {
        superseded.extend(has_had(here, state, &path)?.then_some(path));
    }
    let commit = if fork == head {
        result.to_owned()
    } else {
        let ours = here.tree_with(head, &superseded, Some(result))?;
        let merged = here.merge(&common_ground(here, journal, &fork, head)?, &ours, result)?;
        if !merged.conflicts.is_empty() {
            return Err(Error::refused(
                format!(
                    "{id} conflicts with {branch} in {}; nothing was changed",
                    merged.conflicts.join(", ")
                ),
                format!("merge it by hand: git merge {}", state.start.branch),
            ));
        }
        // The trailer puts the run's spec in the gate's scope.
        let spec = state.start.goal.spec().map(|spec| format!("\nSpec: {spec}"));
        let message = message(&format!("Merge the run {id}"), state) + &spec.unwrap_or_default();
        here.commit_tree(&merged.tree, &[head, result], &message)?
    };
    let mut in_the_way = here.between(head, &commit)?;
    in_the_way.retain(|path| unsaved.contains(path) && !superseded.contains(path));
    // An attempt that was cut off has left some as they are to be.
    let differing = here.between(&here.tree_with(head, &in_the_way, None)?, &commit)?;
    superseded.extend(in_the_way.extract_if(.., |path| !differing.contains(path)));
    if !in_the_way.is_empty() {
        return Err(Error::refused(
            format!(
                "{id} would overwrite your uncommitted changes to {}; nothing was changed",
                in_the_way.join(", ")
            ),
            format!("commit or stash them, then: accord apply {id}"),
        ));
    }
    Ok(Combined { commit, superseded })
}

/// What is not committed, with the ignored files that lie where the result has one.
fn unsaved(here: Checkout<'_>, head: &str, result: &str) -> Result<BTreeSet<String>> {
    let added = here.between_as("A", head, result)?;
    let is_there =
        |path: &String| here.0.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir());
    Ok(added.into_iter().filter(is_there).chain(here.unsaved()?).collect())
}

/// Whether the file on disk is a version from the run's own history, so that none is lost with it.
fn has_had(here: Checkout<'_>, state: &State, path: &str) -> Result<bool> {
    if !here.0.join(path).is_file() {
        return Ok(false);
    }
    let wanted = format!("--find-object={}", here.git(&["hash-object", "--", path])?);
    let range = format!("{}..{}", state.start.base, state.commit);
    Ok(!here.git(&["log", "-1", "--format=%H", &wanted, &range, "--", path])?.is_empty())
}

/// The merge base. The run copied its documents from a branch like this one, which git cannot
/// know: where both sides have brought a document in, that copy is what they have in common.
fn common_ground(here: Checkout<'_>, journal: &Journal, fork: &str, head: &str) -> Result<String> {
    let ours: BTreeSet<String> = here.between(fork, head)?.into_iter().collect();
    let mut ground = fork.to_owned();
    let mut before = String::new();
    for entry in journal.entries()? {
        match entry.event {
            Event::Started(start) => before = start.base,
            Event::StepFinished { step: Step::Open, commit, .. } => {
                let mut copied = here.between(&before, &commit)?;
                copied.retain(|path| ours.contains(path));
                // An earlier delivery has brought the copies in, and is the nearer base.
                if !here.contains(fork, &commit)? {
                    ground = here.tree_with(&ground, &copied, Some(&commit))?;
                }
                before = commit;
            }
            Event::StepFinished { commit, .. }
            | Event::HandEdit { commit, .. }
            | Event::ClashSettled { commit, .. }
            | Event::LateDecisions { commit }
            | Event::Rewound { commit, .. } => before = commit,
            _ => {}
        }
    }
    Ok(ground)
}
