//! `log`: a run's history, and the run to compare it with.

use accord_engine::Goal;
use accord_project::{Project, Result};

use super::snapshot::RunSnapshot;
use crate::local::{Journal, TimelineEntry, TimelineKind, timeline};

/// A run with its history.
pub struct RunLog {
    /// The run as it is now.
    pub run: RunSnapshot,
    /// What has happened in it, the oldest first.
    pub entries: Vec<TimelineEntry>,
    /// The last run before it with the same spec or goal file.
    pub previous: Option<RunSnapshot>,
}

/// Reads the log of a run. `with_activity` includes what its agents read, edited and ran.
pub fn read_log(project: &Project, journal: &Journal, with_activity: bool) -> Result<RunLog> {
    let read = |journal: &Journal| RunSnapshot::read(journal.clone(), journal.is_driven());
    let run = read(journal)?;
    let mut entries = timeline(journal)?;
    entries.retain(|entry| with_activity || entry.kind != TimelineKind::Activity);
    let all = Journal::all(project);
    let earlier = all.iter().rev().skip_while(|other| other.id != journal.id).skip(1);
    let previous = earlier
        .filter_map(|other| read(other).ok())
        .find(|other| is_same_goal(&other.state.start.goal, &run.state.start.goal));
    Ok(RunLog { run, entries, previous })
}

fn is_same_goal(one: &Goal, other: &Goal) -> bool {
    match (one, other) {
        (Goal::File(one), Goal::File(other)) => one.path == other.path,
        _ => one.spec() == other.spec(),
    }
}
