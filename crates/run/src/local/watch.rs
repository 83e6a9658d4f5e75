//! What has happened to a run between its steps.

use accord_project::Result;

use super::{Local, clash, documents, hands, ruling};
use crate::engine::{Event, State, Step, Wait};

pub(super) fn inspect(local: &Local<'_>, state: &State) -> Result<Option<Event>> {
    if let Some((clash, choice)) = state.clash.as_ref().zip(state.settlement.as_ref()) {
        return clash::settle(state, clash, choice).map(Some);
    }
    let is_reopening = state.step == Step::Open && state.has_worked() && !state.is_begun;
    if is_reopening || state.clash.is_some() {
        return hands::found(local, state);
    }
    if state.step == Step::Open || matches!(state.wait, Some(Wait::SourcesChanged { .. })) {
        return Ok(None);
    }
    if let Some(event) = ruling::on_record(local, state)? {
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
    hands::found(local, state)
}
