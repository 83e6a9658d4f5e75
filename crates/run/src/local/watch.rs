//! What has happened to a run between its steps.

use accord_gate::SpecState;
use accord_project::Result;
use accord_project::approval::{self, Target};

use super::{Local, documents};
use crate::engine::{Event, SpecRuling, State, Step, Wait};
use crate::worktree::Checkout;

pub(super) fn inspect(local: &Local<'_>, state: &State) -> Result<Option<Event>> {
    if state.step == Step::Open
        || matches!(state.wait, Some(Wait::SourcesChanged { .. } | Wait::Clash { .. }))
    {
        return Ok(None);
    }
    if let Some(event) = ruling(local, state)? {
        return Ok(Some(event));
    }
    let now = documents::sources(&local.home, &state.start.goal)?;
    let changed = state
        .sources
        .iter()
        .find(|(path, digest)| now.get(*path).is_some_and(|now| now != *digest));
    if let Some((what, _)) = changed {
        return Ok(Some(Event::SourcesChanged { what: what.clone() }));
    }
    hand_edit(state)
}

/// A signal's word is never taken: the decision is read from the record.
fn ruling(local: &Local<'_>, state: &State) -> Result<Option<Event>> {
    let (Some(wait @ (Wait::SpecApproval { .. } | Wait::SpecEscalated)), Some(spec)) =
        (&state.wait, state.start.goal.spec())
    else {
        return Ok(None);
    };
    let log =
        approval::log(&local.work(state)?, Target { spec: spec.as_str(), ..Target::default() })?;
    let current = log.versions.iter().filter(|version| version.current);
    let Some(last) = current
        .flat_map(|version| &version.decisions)
        .rfind(|entry| entry.counts && entry.criterion.is_none())
    else {
        return Ok(None);
    };
    let ruling = match log.state {
        SpecState::Approved => SpecRuling::Approved,
        SpecState::Escalated if *wait != Wait::SpecEscalated => SpecRuling::Escalated,
        SpecState::Rejected if last.kind == "return" => SpecRuling::Returned,
        SpecState::Rejected => SpecRuling::Rejected,
        _ => return Ok(None),
    };
    Ok(Some(Event::SpecDecided { ruling, who: last.who.clone(), comment: last.why.clone() }))
}

/// What an interrupted step left is that step's, and stays for its next attempt.
fn hand_edit(state: &State) -> Result<Option<Event>> {
    let tree = Checkout(&state.start.worktree);
    let files = if state.is_begun { Vec::new() } else { tree.changed_since(&state.commit)? };
    if files.is_empty() {
        return Ok(None);
    }
    let commit = tree.commit_all(&format!("Keep a person's edits\n\nRun: {}", state.start.run))?;
    Ok(Some(Event::HandEdit { commit, files }))
}
