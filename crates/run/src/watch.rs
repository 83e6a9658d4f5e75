//! What has happened between a run's steps: a stored decision, a changed document, a hand edit.

use std::time::SystemTime;

use accord_engine::{Action, Decider, Event, SpecDecision, State, Step, Wait, Watched};
use accord_gate::SpecState;
use accord_project::decisions::approval;
use accord_project::{Project, Result};

use crate::documents::{self, target};
use crate::worktree::{Worktree, conflicts};

/// The next event that brings `state` and its worktree into agreement. `None` once they agree.
///
/// `source` has the documents that the run was started from. `died` is when the process of an
/// unfinished step was last alive. `does_steps` is false in a person's clone of a shared run: its
/// version of those documents does not count, and no step has left anything in its worktree.
pub(crate) fn next_event(
    source: &Project,
    does_steps: bool,
    tree: Worktree<'_>,
    state: &State,
    died: Option<SystemTime>,
) -> Result<Option<Event>> {
    match state.next() {
        Action::Rewind { from } => return tree.rewind(&from, &state.hand_edits.commits).map(Some),
        Action::ResolveConflict { conflict, choice } => {
            return conflicts::resolve(tree, &conflict, &choice).map(Some);
        }
        Action::Perform(_) | Action::Record(_) | Action::Stop => {}
    }
    let look = |watched| match watched {
        Watched::SpecDecision => spec_decision(source, tree, state),
        Watched::UnapprovedSpec => automatic_approval(source, tree),
        Watched::Sources if does_steps => changed_source(source, state),
        Watched::Sources => Ok(None),
        Watched::HandEdits if does_steps => hand_edit(tree, state, died),
        Watched::HandEdits if tree.git.exists() => {
            tree.find_edits_between_steps(state.progress.step)
        }
        Watched::HandEdits => Ok(None),
    };
    state.watched().into_iter().find_map(|watched| look(watched).transpose()).transpose()
}

/// The stored decision on the submitted spec. New records are committed first.
fn spec_decision(source: &Project, tree: Worktree<'_>, state: &State) -> Result<Option<Event>> {
    let Some(spec) = state.start.goal.spec() else { return Ok(None) };
    let work = source.open_run_worktree(tree.git.top())?;
    let changed = tree.changed_files()?;
    if !changed.is_empty() && changed.iter().all(|path| tree.is_record(path)) {
        // The commit is a person's, but has no file that an agent needs to be told of.
        let commit = tree.commit_all(&format!("Record the decision on {spec}"))?;
        return Ok(Some(Event::HandEdit { commit, files: Vec::new() }));
    }
    let log = approval::log(&work, target(spec.as_str()))?;
    let mut entries = log.versions.iter().flat_map(|version| &version.decisions);
    let Some(last) = entries.rfind(|entry| entry.counts && entry.criterion.is_none()) else {
        return Ok(None);
    };
    let is_escalated = state.progress.wait == Some(Wait::SpecEscalated);
    let decision = match log.state {
        SpecState::Approved => SpecDecision::Approved,
        SpecState::Escalated if !is_escalated => SpecDecision::Escalated,
        // An edit since the return has made a draft of it, which the architect starts from.
        SpecState::Rejected | SpecState::Draft if last.is_return() => SpecDecision::Returned,
        SpecState::Rejected => SpecDecision::Rejected,
        _ => return Ok(None),
    };
    Ok(Some(Event::SpecDecided { decision, who: last.who.clone(), comment: last.why.clone() }))
}

/// Approves a spec that went in unapproved. This is only an event, so the gate never counts it.
fn automatic_approval(source: &Project, tree: Worktree<'_>) -> Result<Option<Event>> {
    let Some(spec) = tree.start.goal.spec() else { return Ok(None) };
    let work = source.open_run_worktree(tree.git.top())?;
    let state = approval::show(&work, target(spec.as_str()))?.overview.state;
    Ok((state == SpecState::PendingReview).then(|| Event::SpecDecided {
        decision: SpecDecision::Approved,
        who: Decider::Automatic.to_string(),
        comment: String::new(),
    }))
}

fn changed_source(source: &Project, state: &State) -> Result<Option<Event>> {
    let now = documents::source_versions(source, &state.start.goal)?;
    let mut before = state.work.sources.iter();
    let changed = before.find(|(path, digest)| now.get(*path).is_some_and(|now| now != *digest));
    Ok(changed.map(|(path, _)| Event::SourcesChanged { what: path.clone() }))
}

fn hand_edit(tree: Worktree<'_>, state: &State, died: Option<SystemTime>) -> Result<Option<Event>> {
    match state.progress.step {
        // Publishing uses only the commit, and may come after the worktree was removed.
        Step::Publish if !tree.git.top().exists() => Ok(None),
        Step::Publish => tree.find_edits_between_steps(Step::Publish),
        step if state.progress.is_started => tree.find_edits_after_crash(step, died),
        step => tree.find_edits_between_steps(step),
    }
}
