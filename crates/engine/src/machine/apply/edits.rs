//! What follows when a person edits the run's files or documents.

use crate::machine::parts::HandEdit;
use crate::machine::state::State;
use crate::types::{Edited, Goal, GoalFile, Step, Wait};

impl State {
    /// If the code has been checked, it is checked again, since that was other code.
    pub(super) fn apply_hand_edit(&mut self, commit: &str, files: &[String]) {
        let before = std::mem::replace(&mut self.commit, commit.to_owned());
        self.hand_edits.commits.push(HandEdit { before, after: commit.to_owned() });
        self.hand_edits.files.extend(files.iter().cloned());
        let progress = &self.progress;
        let awaits_verdict = matches!(
            progress.wait,
            Some(
                Wait::CodeApproval
                    | Wait::FailingChecks
                    | Wait::OutOfRounds
                    | Wait::PublishApproval { .. }
            )
        );
        let is_checking = progress.step == Step::Checks && progress.is_started;
        let is_checked = matches!(progress.step, Step::Review | Step::Finish | Step::Publish);
        if awaits_verdict || is_checking || is_checked {
            self.work.checks = None;
            self.go_to(Step::Checks);
        }
    }

    /// If the merge left conflict markers, the step's agent gets them to resolve.
    pub(super) fn apply_resolution(&mut self, commit: &str, unmerged: &[String]) {
        let Some(conflict) = self.hand_edits.conflict.take() else { return };
        self.hand_edits.resolution = None;
        self.commit = commit.to_owned();
        if !unmerged.is_empty() && !self.has_ended() {
            self.hand_edits.unmerged.extend_from_slice(unmerged);
            self.work.feedback.push(format!(
                "A person's edits (the first side) and yours conflict in {}. Keep what both sides \
                 mean, and remove the conflict markers.",
                unmerged.join(", ")
            ));
            self.go_to(conflict.step);
        }
    }

    pub(super) fn apply_edited(&mut self, edited: &Edited) {
        match edited {
            Edited::Plan { text } => self.work.plan.clone_from(text),
            Edited::Review(review) => {
                self.work.review = Some(review.clone());
                let is_past_review = self.progress.wait == Some(Wait::CodeApproval)
                    || matches!(self.progress.step, Step::Finish | Step::Publish);
                let is_out_of_rounds = self.progress.wait == Some(Wait::OutOfRounds);
                if is_past_review && !review.approved {
                    self.next_round();
                } else if is_out_of_rounds && review.approved && self.work.is_green() {
                    self.progress.wait = Some(Wait::CodeApproval);
                }
            }
            Edited::Spec => {
                self.work.forget_verdicts();
                self.work.tests.clear();
                self.instructions.skipped_checks.clear();
                self.go_to(Step::Spec);
                self.progress.wait = Some(Wait::SpecApproval { open_questions: Vec::new() });
            }
            Edited::Goal(new) => {
                // The edit was made in a copy, and the file stays where it was.
                let path = self.start.goal.file().unwrap_or(new).path.clone();
                self.start.goal = Goal::File(GoalFile { path, ..new.clone() });
                self.work.forget_verdicts();
                self.instructions.skipped_checks.clear();
                // The checks and the reviewer find out whether the work still fits.
                if self.progress.step > Step::Build {
                    self.go_to(Step::Checks);
                }
            }
        }
    }
}
