//! Leaving a shared run to the workers, and watching them.

use std::time::{Duration, Instant};

use accord_engine::{Event, State};
use accord_project::{Project, Result};

use super::temporal;
use crate::local::{Driver, Journal, Observer};

const MIN_PAUSE: Duration = Duration::from_millis(200);
const MAX_PAUSE: Duration = Duration::from_secs(3);
/// After this long, a person is told that no worker has begun the step that is due.
const SLOW: Duration = Duration::from_secs(15);

/// Sends what a person has changed in the run's worktree, and tells the workers to go on. For a
/// local run it does nothing.
pub fn hand_over(project: &Project, journal: &Journal) -> Result<()> {
    let Some(mirror) = &journal.mirror else { return Ok(()) };
    if !journal.has_open_attempt()? {
        let caught_up = Driver::open(project, journal).and_then(|driver| driver.catch_up());
        match caught_up {
            // A worker was quicker. Edits stay in the worktree, and go with the next command.
            Err(_) if mirror.is_outdated() => mirror.pull()?,
            other => drop(other?),
        }
    }
    temporal::wake(project, &journal.id)
}

/// Fetches what has happened elsewhere in a shared run. For a local run it does nothing.
pub fn pull(journal: &Journal) -> Result<()> {
    journal.mirror.as_ref().map_or(Ok(()), |mirror| mirror.pull())
}

/// Hands the run over, and tells `observer` each event until the run waits or ends.
pub(crate) fn follow(
    project: &Project,
    journal: &Journal,
    observer: Observer<'_>,
) -> Result<State> {
    let mut state = journal.replay()?;
    let mut shown = journal.entries()?.len();
    hand_over(project, journal)?;
    let mut last_news = Instant::now();
    let mut last_notice = String::new();
    loop {
        let is_driven = journal.is_driven();
        for entry in journal.entries()?.into_iter().skip(shown) {
            if !matches!(entry.event, Event::UsageReported { .. }) {
                observer(&entry.event, &state);
            }
            state.apply(&entry.event);
            shown += 1;
            last_news = Instant::now();
        }
        if !is_driven {
            journal.refresh_worktree(project);
            return Ok(state.at_rest());
        }
        std::thread::sleep((last_news.elapsed() / 4).clamp(MIN_PAUSE, MAX_PAUSE));
        let notice = match pull(journal) {
            Err(error) => format!("the run goes on, but cannot be followed for now: {error}"),
            Ok(()) if last_news.elapsed() > SLOW && !journal.has_open_attempt()? => {
                "no worker has begun the next step yet; `accord doctor` says if one listens".into()
            }
            Ok(()) => continue,
        };
        if notice != last_notice {
            observer(&Event::Activity { text: notice.clone() }, &state);
            last_notice = notice;
        }
    }
}
