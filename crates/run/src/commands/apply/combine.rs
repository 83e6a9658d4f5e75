//! The commit that joins a run's result with the user's branch. No file or ref is touched.

use std::collections::BTreeSet;

use accord_engine::{Decision, Event, State, Step};
use accord_git::{ChangeKind, Checkout};
use accord_project::{Error, Result};

use crate::local::Journal;
use crate::worktree::commit_message;

/// What the user's branch is to move to.
pub(super) struct Combined {
    pub(super) commit: String,
    /// Uncommitted files that the run already has, such as the spec that it was started from.
    pub(super) superseded: Vec<String>,
}

/// Joins the result with `branch`, whose tip is `head`. It is refused if they conflict, or if the
/// result would overwrite uncommitted changes.
pub(super) fn combine(
    checkout: Checkout<'_>,
    journal: &Journal,
    state: &State,
    branch: &str,
    head: &str,
) -> Result<Combined> {
    let id = &journal.id;
    let result = state.commit.as_str();
    let fork = checkout.merge_base(head, result).map_err(|error| {
        Error::refused(
            format!("{branch} shares no history with {id}"),
            "switch to a branch of the history that the run was started in",
        )
        .caused_by(error)
    })?;
    let uncommitted = uncommitted(checkout, head, result)?;
    let changed = checkout.changed_between(&fork, result)?;
    let mut superseded = Vec::new();
    for path in changed.into_iter().filter(|path| uncommitted.contains(path)) {
        superseded.extend(is_version_of_run(checkout, state, &path)?.then_some(path));
    }
    let commit = if fork == head {
        result.to_owned()
    } else {
        let ours = checkout.tree_with(head, &superseded, Some(result))?;
        let merged = checkout.merge(&merge_base(checkout, journal, &fork, head)?, &ours, result)?;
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
        let message =
            commit_message(&format!("Merge the run {id}"), id) + &spec.unwrap_or_default();
        checkout.commit_tree(&merged.tree, &[head, result], &message)?
    };
    let mut in_the_way = checkout.changed_between(head, &commit)?;
    in_the_way.retain(|path| uncommitted.contains(path) && !superseded.contains(path));
    // An interrupted `apply` may have written some of them already. Those are not in the way.
    let differing =
        checkout.changed_between(&checkout.tree_with(head, &in_the_way, None)?, &commit)?;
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

/// What is not committed, with the ignored files that are where the result adds one.
fn uncommitted(checkout: Checkout<'_>, head: &str, result: &str) -> Result<BTreeSet<String>> {
    let added = checkout.changes_of_kind(ChangeKind::Added, head, result)?;
    let is_there =
        |path: &String| checkout.path(path).symlink_metadata().is_ok_and(|it| !it.is_dir());
    Ok(added.into_iter().filter(is_there).chain(checkout.uncommitted_files()?).collect())
}

/// Whether the file on disk is a version from the run's own history, so that none is lost with it.
fn is_version_of_run(checkout: Checkout<'_>, state: &State, path: &str) -> Result<bool> {
    Ok(checkout.path(path).is_file()
        && checkout.is_version_between(path, &state.start.base, &state.commit)?)
}

/// The merge base. The run copied its documents from a branch like this one, which git cannot
/// know: where both sides have brought a document in, that copy is what they have in common.
fn merge_base(checkout: Checkout<'_>, journal: &Journal, fork: &str, head: &str) -> Result<String> {
    let ours: BTreeSet<String> = checkout.changed_between(fork, head)?.into_iter().collect();
    let mut base = fork.to_owned();
    let mut before = String::new();
    for entry in journal.entries()? {
        match entry.event {
            Event::Started(start) => before = start.base,
            Event::StepFinished { step: Step::Open, commit, .. } => {
                let mut copied = checkout.changed_between(&before, &commit)?;
                copied.retain(|path| ours.contains(path));
                // An earlier delivery has brought the copies in, and is the nearer base.
                if !checkout.contains(fork, &commit)? {
                    base = checkout.tree_with(&base, &copied, Some(&commit))?;
                }
                before = commit;
            }
            Event::StepFinished { commit, .. }
            | Event::HandEdit { commit, .. }
            | Event::ConflictResolved { commit, .. }
            | Event::Decided(Decision { commit: Some(commit), .. })
            | Event::LateDecisions { commit }
            | Event::Rewound { commit, .. } => before = commit,
            _ => {}
        }
    }
    Ok(base)
}
