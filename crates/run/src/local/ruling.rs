//! What has been decided on a run's spec. A signal's word is never taken: the record is read.

use accord_formats::Slug;
use accord_gate::SpecState;
use accord_project::Result;
use accord_project::decisions::approval::{self, Target};

use super::Local;
use crate::engine::{Decider, Event, Goal, SpecDecision, State, Step, Wait};
use crate::records::is_record;
use crate::worktree::{Checkout, commit_work};

pub(super) fn on_record(local: &Local<'_>, state: &State) -> Result<Option<Event>> {
    let Some(spec) = state.start.goal.spec() else { return Ok(None) };
    if !state.awaits_spec_decision() {
        return passed_by_itself(local, state, spec);
    }
    let work = local.work(state)?;
    if let Some(event) = commit_records(state, spec)? {
        return Ok(Some(event));
    }
    let log = approval::log(&work, Target { spec: spec.as_str(), ..Target::default() })?;
    let mut entries = log.versions.iter().flat_map(|version| &version.decisions);
    let Some(last) = entries.rfind(|entry| entry.counts && entry.criterion.is_none()) else {
        return Ok(None);
    };
    let ruling = match log.state {
        SpecState::Approved => SpecDecision::Approved,
        SpecState::Escalated if state.wait != Some(Wait::SpecEscalated) => SpecDecision::Escalated,
        // An edit since the return has made a draft of it, which the architect starts from.
        SpecState::Rejected | SpecState::Draft if last.is_return() => SpecDecision::Returned,
        SpecState::Rejected => SpecDecision::Rejected,
        _ => return Ok(None),
    };
    Ok(Some(Event::SpecDecided { ruling, who: last.who.clone(), comment: last.why.clone() }))
}

/// New decisions are a person's commit, though of no file that an agent needs to be told of.
fn commit_records(state: &State, spec: &Slug) -> Result<Option<Event>> {
    let tree = Checkout(&state.start.worktree);
    let changed = tree.changed_since(&state.commit)?;
    if changed.is_empty() || !changed.iter().all(|path| is_record(state, path)) {
        return Ok(None);
    }
    let commit = commit_work(&format!("Record the decision on {spec}"), state)?;
    Ok(Some(Event::HandEdit { commit, files: Vec::new() }))
}

/// A spec that went in unapproved is approved in the journal alone, where the gate never looks.
fn passed_by_itself(local: &Local<'_>, state: &State, spec: &Slug) -> Result<Option<Event>> {
    if !matches!(
        (&state.start.goal, state.step, state.is_begun, &state.wait),
        (Goal::Spec { .. }, Step::Plan, false, None)
    ) {
        return Ok(None);
    }
    let events = local.journal.entries()?.into_iter().rev().map(|entry| entry.event);
    let is_noted = events
        .take_while(|event| !matches!(event, Event::StepFinished { step: Step::Open, .. }))
        .any(|event| matches!(event, Event::SpecDecided { .. }));
    let target = Target { spec: spec.as_str(), ..Target::default() };
    let is_automatic = !is_noted
        && state.start.settings.passes_specs()
        && approval::show(&local.work(state)?, target)?.overview.state == SpecState::PendingReview;
    Ok(is_automatic.then(|| Event::SpecDecided {
        ruling: SpecDecision::Approved,
        who: Decider::Automatic.to_string(),
        comment: String::new(),
    }))
}
