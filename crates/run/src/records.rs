//! What people have decided. It is no edit of the work, and outlives a redo and the run's end.

use accord_formats::RepoPath;
use accord_formats::decision::FOLDER;
use accord_gate::Layout;
use accord_project::inspect::bundle;
use accord_project::{Project, Result};

use crate::engine::{Event, State};
use crate::journal::Journal;
use crate::worktree::{Checkout, commit_work, message};

/// Whether `path` is a decision, or a returned version of the run's spec.
pub(crate) fn is_record(state: &State, path: &str) -> bool {
    let path = RepoPath::listed(path);
    let is_copy = || {
        let (stem, rest) = path.file_name().rsplit_once(".v")?;
        let number = rest.split('.').next()?.parse().ok()?;
        let spec = path.parent().join(&format!("{stem}.md"));
        let is_own = stem.eq_ignore_ascii_case(state.start.goal.spec()?.as_str());
        Some(is_own && Layout::returned_copy(&spec, number) == path)
    };
    path.is_within(&RepoPath::listed(FOLDER)) || is_copy() == Some(true)
}

/// Adds to an approved result the decisions made since: those in its worktree, and those on its
/// spec or task that `project` has not committed. No other change comes along.
pub(crate) fn take_in_late(project: &Project, journal: &Journal, state: State) -> Result<State> {
    let tree = Checkout(&state.start.worktree);
    if !tree.0.join(".git").exists() {
        return Ok(state);
    }
    let work = project.worktree_at(tree.0)?;
    let unsaved = Checkout(project.top()?).unsaved()?;
    let own = state.start.goal.document().and_then(|name| bundle::find(project, name).ok());
    for path in own.into_iter().flat_map(|found| found.records) {
        if unsaved.contains(&path.to_string())
            && work.read(&path)?.is_none()
            && let Some(text) = project.read(&path)?
        {
            work.write(&path, &text)?;
        }
    }
    let (records, edits): (Vec<String>, Vec<String>) =
        tree.changed_since(&state.commit)?.into_iter().partition(|path| is_record(&state, path));
    if records.is_empty() {
        return Ok(state);
    }
    let subject = "Record the decisions made after the run";
    let commit = if edits.is_empty() && tree.contains("HEAD", &state.commit)? {
        commit_work(subject, &state)?
    } else {
        let with_records = tree.tree_with(&state.commit, &records, None)?;
        let commit =
            tree.commit_tree(&with_records, &[&state.commit], &message(subject, &state))?;
        if tree.head()? == state.commit {
            tree.git(&["update-ref", "HEAD", &commit])?;
        }
        commit
    };
    journal.append(&Event::LateDecisions { commit })?;
    Ok(journal.replay()?.at_rest())
}
