//! Whose change is it? A person and the run share one worktree, and no edit may be lost.
//!
//! Between steps every change is a person's. During a step, a person's is what they commit, or
//! what was written after the step's process died.

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_formats::decision::FOLDER;
use accord_project::Result;

use super::{Local, Turn, recovery};
use crate::engine::{Event, State, Step};
use crate::journal::Journal;
use crate::records::is_record;
use crate::worktree::{AGENT_EMAIL, Checkout, commit_work, message};

pub(super) const HAND_EDIT: &str = "Keep a person's edits";

/// What has changed since the journal last knew the worktree, while no step was running.
pub(super) fn found(local: &Local<'_>, state: &State) -> Result<Option<Event>> {
    let tree = Checkout(&state.start.worktree);
    if state.step == Step::Publish && !tree.0.exists() {
        return Ok(None);
    }
    if state.is_begun && state.step != Step::Publish {
        return after_interruption(local, state);
    }
    let files = tree.changed_since(&state.commit)?;
    // An approval closes the review's items, in a commit of the run's own.
    let is_own = state.step == Step::Finish
        && tree.contains("HEAD", &state.commit)?
        && tree.unsaved()?.is_empty()
        && commits_by_hand(state)?.is_empty();
    if files.is_empty() || is_own {
        return Ok(None);
    }
    Ok(Some(Event::HandEdit { commit: commit_work(HAND_EDIT, state)?, files }))
}

/// Commits what a person has changed in the worktree, and puts that on record.
pub(crate) fn keep_edits(journal: &Journal, state: &State) -> Result<()> {
    let tree = Checkout(&state.start.worktree);
    let mut files = tree.changed_since(&state.commit)?;
    if files.is_empty() {
        return Ok(());
    }
    let commit = commit_work(HAND_EDIT, state)?;
    files.retain(|path| !is_record(state, path));
    journal.append(&Event::HandEdit { commit, files })
}

/// What a writing step left stays for its next attempt.
fn after_interruption(local: &Local<'_>, state: &State) -> Result<Option<Event>> {
    let tree = Checkout(&state.start.worktree);
    let died = recovery::last_pulse(local.journal);
    let is_later = |path: &String| {
        // A file that was deleted has left its time on the folder.
        let written = tree.0.join(path).ancestors().find_map(|it| it.symlink_metadata().ok());
        written.and_then(|it| it.modified().ok()).zip(died).is_none_or(|(at, died)| at > died)
    };
    // A time is too little to show that a person made a decision.
    let is_decision = |path: &String| RepoPath::listed(path).is_within(&RepoPath::listed(FOLDER));
    let (later, left): (Vec<String>, Vec<String>) =
        tree.changed_since("HEAD")?.into_iter().partition(|it| is_later(it) && !is_decision(it));
    if !later.is_empty() {
        let edited = tree.tree_with("HEAD", &later, None)?;
        let commit = tree.commit_tree(&edited, &["HEAD"], &message(HAND_EDIT, state))?;
        tree.git(&["update-ref", "HEAD", &commit])?;
    }
    if !left.is_empty() && !state.step.writes() {
        let what = format!("what the interrupted {} step left", state.step);
        let text = undo(state, "HEAD", &left, &what)?;
        // A submodule's folder stays, and would be found again and again.
        if tree.changed_since("HEAD")?.is_empty() {
            return Ok(Some(Event::Activity { text }));
        }
    }
    committed(state)
}

/// The commits that a person has made during the step.
pub(super) fn committed(state: &State) -> Result<Option<Event>> {
    let mut commits = commits_by_hand(state)?;
    let files: BTreeSet<String> = commits.iter().flat_map(|it| it.files.clone()).collect();
    Ok(commits.pop().map(|last| Event::HandEdit { commit: last.id, files: Vec::from_iter(files) }))
}

struct Commit {
    id: String,
    files: Vec<String>,
}

/// Those that the journal does not know of, the oldest first.
fn commits_by_hand(state: &State) -> Result<Vec<Commit>> {
    let tree = Checkout(&state.start.worktree);
    let range = format!("{}..HEAD", state.commit);
    let own = format!("\nRun: {}\n", state.start.run);
    let log = ["log", "--no-show-signature", "--first-parent", "--reverse", "-z"];
    let mut commits = Vec::new();
    for entry in tree.paths(&[&log[..], &["--format=%H %ce %B", &range, "--"]].concat())? {
        let [id, email, text] = entry.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
        if email != AGENT_EMAIL && (!text.contains(&own) || text.starts_with(HAND_EDIT)) {
            let files = tree.between(&format!("{id}^"), id)?;
            commits.extend((!files.is_empty()).then(|| Commit { id: id.to_owned(), files }));
        }
    }
    Ok(commits)
}

/// The tree that the step began with, with each file as a person has last committed it.
pub(super) fn with_hand_edits(state: &State) -> Result<String> {
    let tree = Checkout(&state.start.worktree);
    commits_by_hand(state)?.iter().try_fold(state.commit.clone(), |so_far, commit| {
        tree.tree_with(&so_far, &commit.files, Some(&commit.id))
    })
}

/// Takes `paths` back to `ground`, and says where the undone content is kept.
pub(super) fn undo(state: &State, ground: &str, paths: &[String], what: &str) -> Result<String> {
    let said = keep_undone(state, paths, what)?;
    Checkout(&state.start.worktree).restore(ground, paths).map(|()| said)
}

/// Keeps `paths`, which are about to be undone, under a new ref. Returns what to say of that.
pub(super) fn keep_undone(state: &State, paths: &[String], what: &str) -> Result<String> {
    let tree = Checkout(&state.start.worktree);
    let subject = message(&format!("Set aside {what}"), state);
    let kept = tree.commit_tree(&tree.tree_with("HEAD", paths, None)?, &["HEAD"], &subject)?;
    let folder = format!("refs/accord/undone/{}", state.start.run);
    let taken = tree.git(&["for-each-ref", "--format=%(refname)", &folder])?;
    let mut names = (1..=u32::MAX).map(|number| format!("{folder}/{number}"));
    let name = names.find(|name| taken.lines().all(|it| it != name)).unwrap_or_default();
    tree.git(&["update-ref", &name, &kept])?;
    Ok(format!("undid {what}, and kept it as {name}: {}", paths.join(", ")))
}

impl Turn<'_> {
    /// Undoes the step's changes to the paths that `is_barred` picks, and lists them.
    /// An edit that a person has not committed looks the same, so all of it is kept under a ref.
    pub(super) fn set_aside(
        &self,
        what: &str,
        is_barred: impl Fn(&String) -> bool,
    ) -> Result<Vec<String>> {
        recovery::clear_locks(self.state)?;
        let ground = with_hand_edits(self.state)?;
        let mut barred = self.tree.changed_since(&ground)?;
        barred.retain(is_barred);
        if !barred.is_empty() {
            (self.report)(&undo(self.state, &ground, &barred, what)?);
            // The gate would hold the agent's own commits against the run, too.
            let last = commits_by_hand(self.state)?.pop().map(|commit| commit.id);
            self.tree.git(&[
                "reset",
                "-q",
                "--soft",
                last.as_ref().unwrap_or(&self.state.commit),
            ])?;
        }
        Ok(barred)
    }
}
