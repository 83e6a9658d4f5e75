//! Telling a person's changes from an agent's. They share one worktree, and no edit may be lost.
//!
//! Between steps, every change is a person's. During a step, a person's changes are those that they
//! commit, and those written after the step's process died.

use std::collections::BTreeSet;
use std::time::SystemTime;

use accord_engine::{Event, Step};
use accord_formats::RepoPath;
use accord_formats::decision::FOLDER;
use accord_project::Result;

use super::handle::{AGENT_EMAIL, Worktree};

/// The subject of a commit that the run makes of a person's changes.
pub(super) const HAND_EDIT: &str = "Keep a person's edits";

/// A commit with a person's changes.
struct HandCommit {
    id: String,
    files: Vec<String>,
}

impl Worktree<'_> {
    /// Commits what has changed while no step was running. `next` is the step that is due.
    pub(crate) fn find_edits_between_steps(self, next: Step) -> Result<Option<Event>> {
        let files = self.changed_files()?;
        // In an older journal, an approval does not name the commit that closed its review items.
        let is_approval = next == Step::Finish
            && self.git.contains("HEAD", self.commit)?
            && self.git.uncommitted_files()?.is_empty()
            && self.hand_commits()?.is_empty();
        if files.is_empty() || is_approval {
            return Ok(None);
        }
        Ok(Some(Event::HandEdit { commit: self.commit_all(HAND_EDIT)?, files }))
    }

    /// Commits all changes as a person's, before one of their commands changes the worktree.
    pub(crate) fn commit_edits(self) -> Result<Option<Event>> {
        let mut files = self.changed_files()?;
        if files.is_empty() {
            return Ok(None);
        }
        files.retain(|path| !self.is_record(path));
        Ok(Some(Event::HandEdit { commit: self.commit_all(HAND_EDIT)?, files }))
    }

    /// Commits what was written after the process of `step` had `died`. What the step itself left
    /// stays for its next attempt, unless it had no right to write.
    pub(crate) fn find_edits_after_crash(
        self,
        step: Step,
        died: Option<SystemTime>,
    ) -> Result<Option<Event>> {
        let git = self.git;
        let is_later = |path: &String| {
            // A file that was deleted has left its time on the folder.
            let written = git.path(path).ancestors().find_map(|it| it.symlink_metadata().ok());
            written.and_then(|it| it.modified().ok()).zip(died).is_none_or(|(at, died)| at > died)
        };
        // A file's time is not enough to show that a person made a decision.
        let is_decision =
            |path: &String| RepoPath::listed(path).is_within(&RepoPath::listed(FOLDER));
        let (by_person, by_step): (Vec<String>, Vec<String>) =
            git.changed_since("HEAD")?.into_iter().partition(|it| is_later(it) && !is_decision(it));
        if !by_person.is_empty() {
            let edited = git.tree_with("HEAD", &by_person, None)?;
            git.set_ref("HEAD", &git.commit_tree(&edited, &["HEAD"], &self.message(HAND_EDIT))?)?;
        }
        if !by_step.is_empty() && !step.writes() {
            let what = format!("what the interrupted {step} step left");
            let text = self.undo("HEAD", &by_step, &what)?;
            // Undoing cannot remove a submodule's folder. An event for it would repeat forever.
            if git.changed_since("HEAD")?.is_empty() {
                return Ok(Some(Event::Activity { text }));
            }
        }
        self.find_edits_during_step()
    }

    /// The event for the commits that a person has made during the step.
    pub(crate) fn find_edits_during_step(self) -> Result<Option<Event>> {
        let mut commits = self.hand_commits()?;
        let files: BTreeSet<String> = commits.iter().flat_map(|it| it.files.clone()).collect();
        let files = Vec::from_iter(files);
        Ok(commits.pop().map(|last| Event::HandEdit { commit: last.id, files }))
    }

    /// A person's commits that the run does not know of yet, the oldest first.
    fn hand_commits(self) -> Result<Vec<HandCommit>> {
        let trailer = format!("\nRun: {}\n", self.start.run);
        let mut commits = Vec::new();
        for entry in self.git.commits_since(self.commit)? {
            let is_by_run =
                entry.message.contains(&trailer) && !entry.message.starts_with(HAND_EDIT);
            if entry.committer_email != AGENT_EMAIL && !is_by_run {
                let files = self.git.changed_between(&format!("{}^", entry.id), &entry.id)?;
                commits.extend((!files.is_empty()).then_some(HandCommit { id: entry.id, files }));
            }
        }
        Ok(commits)
    }

    /// The tree that the step began with, with each file as a person has last committed it.
    pub(super) fn tree_with_hand_edits(self) -> Result<String> {
        self.hand_commits()?.iter().try_fold(self.commit.to_owned(), |tree, commit| {
            Ok(self.git.tree_with(&tree, &commit.files, Some(&commit.id))?)
        })
    }

    /// Undoes the step's changes to the paths that `is_forbidden` picks, and lists them. An edit
    /// that a person has not committed looks the same, so all that is undone is kept under a ref.
    pub(crate) fn undo_step_changes(
        self,
        what: &str,
        report: &dyn Fn(&str),
        is_forbidden: impl Fn(&String) -> bool,
    ) -> Result<Vec<String>> {
        self.clear_locks()?;
        let allowed = self.tree_with_hand_edits()?;
        let mut forbidden = self.git.changed_since(&allowed)?;
        forbidden.retain(is_forbidden);
        if !forbidden.is_empty() {
            report(&self.undo(&allowed, &forbidden, what)?);
            // The agent's commits go too, or the gate would hold them against the run.
            let last = self.hand_commits()?.pop().map(|commit| commit.id);
            self.git.reset_soft(last.as_deref().unwrap_or(self.commit))?;
        }
        Ok(forbidden)
    }

    /// Restores `paths` from `source`. Returns a line that says where the undone content is kept.
    pub(crate) fn undo(self, source: &str, paths: &[String], what: &str) -> Result<String> {
        let line = self.back_up(paths, what)?;
        self.git.restore(source, paths)?;
        Ok(line)
    }

    /// Keeps `paths`, which are about to be undone, under a new ref. Returns a line that says so.
    pub(crate) fn back_up(self, paths: &[String], what: &str) -> Result<String> {
        let git = self.git;
        let message = self.message(&format!("Set aside {what}"));
        let backup = git.commit_tree(&git.tree_with("HEAD", paths, None)?, &["HEAD"], &message)?;
        let folder = format!("refs/accord/undone/{}", self.start.run);
        let taken = git.refs_in(&folder)?;
        let mut names = (1..=u32::MAX).map(|number| format!("{folder}/{number}"));
        let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
        git.set_ref(&name, &backup)?;
        Ok(format!("undid {what}, and kept it as {name}: {}", paths.join(", ")))
    }
}
