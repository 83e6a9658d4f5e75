//! What a shared run is on the git remote.
//!
//! The ref `refs/accord/runs/RUN` has a commit for each addition to the journal. Its parents are the
//! last such commit and the work that the new events name, so that one push carries both.

use accord_engine::{Decision, Event, RunId};
use accord_job::without_passwords;
use accord_project::Error;

/// The folder of the shared runs' refs.
pub(crate) const REFS: &str = "refs/accord/runs";
/// Where the journal is in each commit.
pub(super) const JOURNAL_IN_COMMIT: &str = ".accord/run/journal.jsonl";
/// Where the results of the run's tests are in each commit, once it has any.
pub(super) const RECEIPTS_IN_COMMIT: &str = ".accord/run/receipts.json";

/// Whether accord could have given a run this name, which then names a ref and folders.
pub(crate) fn is_run_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// The ref that has the journal of `run`.
pub(crate) fn ref_of(run: &RunId) -> String {
    format!("{REFS}/{run}")
}

/// The branch that has the work of `run`.
pub(crate) fn branch_of(run: &RunId) -> String {
    format!("accord/{run}")
}

/// An error of git in reaching the remote. It is shown to others too, so it has no password.
pub(crate) fn unreachable(error: accord_git::Error) -> Error {
    let message = without_passwords(&Error::from(error).message);
    Error::failed(message, "check that git can fetch from the remote and push to it")
}

/// The commits that `event` brings into the run. That of `Applied` is the user's own.
pub(super) fn commits_of(event: &Event) -> Vec<&str> {
    match event {
        Event::Started(start) => vec![&start.base],
        Event::EditConflict(conflict) => vec![&conflict.base, &conflict.theirs],
        Event::StepFinished { commit, .. }
        | Event::HandEdit { commit, .. }
        | Event::ConflictResolved { commit, .. }
        | Event::Decided(Decision { commit: Some(commit), .. })
        | Event::LateDecisions { commit }
        | Event::Rewound { commit, .. } => vec![commit],
        _ => Vec::new(),
    }
}

pub(super) fn event_in(line: &str) -> Option<Event> {
    serde_json::from_str(line).ok()
}

/// Whether the line means the same whatever has happened before it.
pub(super) fn is_aside(line: &str) -> bool {
    matches!(
        event_in(line),
        Some(Event::Note { .. } | Event::Switched { .. } | Event::StopRequested { .. })
    )
}

/// Others have written the journal, and its branch and commits are handed to git here.
pub(super) fn is_sound(run: &RunId, lines: &[String]) -> bool {
    let is_id = |id: &str| id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let has_own_start = matches!(
        lines.first().and_then(|line| event_in(line)),
        Some(Event::Started(start))
            if start.run == *run && start.branch == branch_of(run)
    );
    let mut events = lines.iter().filter_map(|line| event_in(line));
    has_own_start
        && events.all(|event| {
            commits_of(&event).into_iter().all(is_id)
                && !matches!(&event, Event::EditConflict(conflict) if !is_id(&conflict.mine))
        })
}
