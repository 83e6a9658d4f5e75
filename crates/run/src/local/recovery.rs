//! What a crash can leave of a worktree, and how it is made fit for work again.

use std::fs::{self, File};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use accord_project::{Error, Result};

use super::{Local, versions};
use crate::engine::{State, Step};
use crate::ignored;
use crate::journal::Journal;
use crate::worktree::Checkout;

const PULSE: Duration = Duration::from_millis(50);
/// Git holds a lock for a moment. One that is older has outlived its process.
const STALE: Duration = Duration::from_secs(3);

/// While the result lives, a file is touched whose time then says when the process died.
pub(super) fn start_pulse(journal: &Journal) -> mpsc::Sender<()> {
    let (file, (alive, stopped)) = (journal.folder.join("pulse"), mpsc::channel::<()>());
    // With no pulse, whatever a crash leaves is taken for a person's, and kept.
    let beat = move || drop(fs::write(&file, "."));
    beat();
    std::thread::spawn(move || {
        while stopped.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
            beat();
        }
        beat();
    });
    alive
}

pub(super) fn last_pulse(journal: &Journal) -> Option<SystemTime> {
    journal.folder.join("pulse").metadata().and_then(|file| file.modified()).ok()
}

/// Git cannot add two worktrees at once.
pub(super) fn lock_worktrees(local: &Local<'_>) -> Result<File> {
    let path = local.home.state_dir().join("worktrees.lock");
    File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(|error| {
        Error::cannot(format!("cannot lock {}: {error}", path.display()), "check its folder")
    })
}

/// A worktree that is gone is made anew from the run's branch.
pub(super) fn mend(local: &Local<'_>, state: &State) -> Result<()> {
    let start = &state.start;
    let checkout = Checkout(&state.start.checkout);
    if state.step == Step::Open && !state.has_worked() {
        return Ok(());
    }
    if start.worktree.join(".git").exists() {
        // The process may have died while the checks ran without the ignored files.
        ignored::unhide(Checkout(&start.worktree))?;
        return clear_locks(state);
    }
    let _lock = lock_worktrees(local)?;
    let folder = start.worktree.to_string_lossy();
    // It fails if git has forgotten the worktree already.
    let _ = checkout.git(&["worktree", "remove", "--force", "--force", &folder]);
    let tip = checkout.git(&["rev-parse", "--verify", &format!("refs/heads/{}", start.branch)]);
    let tip = tip.unwrap_or_else(|_| state.commit.clone());
    checkout.git(&["worktree", "add", "-q", "-B", &start.branch, &folder, &tip]).map(drop)
}

/// Removes the locks that a killed git has left on the worktree and its refs.
pub(super) fn clear_locks(state: &State) -> Result<()> {
    let branch = format!("refs/heads/{}.lock", state.start.branch);
    let seen = format!("{}.lock", versions::ref_of(state));
    let mut question = vec!["rev-parse", "--path-format=absolute"];
    question.extend(
        ["index.lock", "HEAD.lock", &branch, &seen].iter().flat_map(|it| ["--git-path", it]),
    );
    for lock in Checkout(&state.start.worktree).git(&question)?.lines().map(Path::new) {
        let age = || Some(lock.metadata().ok()?.modified().ok()?.elapsed().unwrap_or(STALE));
        while let Some(age) = age() {
            if age >= STALE {
                // If it cannot be removed, the next git command names it.
                let _ = fs::remove_file(lock);
                break;
            }
            std::thread::sleep(PULSE);
        }
    }
    Ok(())
}
