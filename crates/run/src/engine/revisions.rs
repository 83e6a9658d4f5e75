//! A person takes the run back to a step, or rewrites one of its documents.

use super::{Checks, Edited, Goal, Remark, Review, State, Step, Wait};

/// What a step was given when it last began.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mark {
    step: Step,
    commit: String,
    iteration: u32,
    feedback: Vec<String>,
    tests: std::collections::BTreeMap<String, accord_formats::Digest>,
    checks: Option<Checks>,
    review: Option<Review>,
    remarks: Vec<Remark>,
    triaged: Vec<Remark>,
    /// The step has handed in its work, so that its next start is another pass.
    is_over: bool,
}

impl State {
    /// A step that goes on after a question or a crash began where it first did.
    pub(super) fn mark(&mut self) {
        let goes_on = |last: &Mark| {
            !last.is_over && (last.step, last.iteration) == (self.step, self.iteration)
        };
        if self.marks.last().is_some_and(goes_on) && self.step.role().is_some() {
            return;
        }
        self.marks.push(Mark {
            step: self.step,
            commit: self.commit.clone(),
            iteration: self.iteration,
            feedback: self.feedback.clone(),
            tests: self.tests.clone(),
            checks: self.checks.clone(),
            review: self.review.clone(),
            remarks: self.remarks.clone(),
            triaged: self.triaged.clone(),
            is_over: false,
        });
    }

    pub(super) fn end_pass(&mut self) {
        if let Some(last) = self.marks.last_mut() {
            last.is_over = true;
        }
    }

    /// The steps that have begun and can be done again, in the loop's order.
    pub fn redoable(&self) -> Vec<Step> {
        let has_begun = |step: &Step| self.marks.iter().any(|mark| mark.step == *step);
        Step::REDOABLE.into_iter().filter(has_begun).collect()
    }

    /// Rules, what was spent and what a person wrote all stay.
    pub(super) fn take_redo(&mut self, step: Step, note: &str) {
        let found = self.marks.iter().rposition(|mark| mark.step == step);
        let found = found.filter(|_| Step::REDOABLE.contains(&step));
        let Some(mark) = found.and_then(|at| self.marks.drain(at..).next()) else { return };
        self.marks.push(Mark { is_over: false, ..mark.clone() });
        self.rewinds_from.get_or_insert_with(|| self.commit.clone());
        self.bind(note);
        if step <= Step::Plan {
            self.plan.clear();
        }
        (self.commit, self.iteration, self.feedback) = (mark.commit, mark.iteration, mark.feedback);
        (self.tests, self.checks) = (mark.tests, mark.checks);
        (self.review, self.remarks, self.triaged) = (mark.review, mark.remarks, mark.triaged);
        (self.stumbles, self.is_paused, self.is_applied) = (0, false, false);
        let objection = self.objection.clone().filter(|it| !self.feedback.contains(it));
        self.feedback.extend(objection.filter(|_| step == Step::Spec));
        self.go_to(step);
    }

    pub(super) fn take_edit(&mut self, edited: &Edited) {
        if self.end.is_some() {
            return;
        }
        match edited {
            Edited::Plan { text } => self.plan.clone_from(text),
            Edited::Review(review) => {
                self.review = Some(review.clone());
                let is_past_review = self.wait == Some(Wait::CodeApproval)
                    || matches!(self.step, Step::Finish | Step::Publish);
                match self.wait {
                    _ if is_past_review && !review.approved => self.next_round(),
                    Some(Wait::OutOfRounds) if review.approved && self.is_green() => {
                        self.wait = Some(Wait::CodeApproval);
                    }
                    _ => {}
                }
            }
            Edited::Spec => {
                self.forget_judgements();
                self.tests.clear();
                self.go_to(Step::Spec);
                self.wait = Some(Wait::SpecApproval { open_questions: Vec::new() });
            }
            Edited::Goal(brief) => {
                self.start.goal = Goal::File(brief.clone());
                self.forget_judgements();
                // The checks and the reviewer find out whether the work still fits.
                if self.iteration > 0 && self.step != Step::Build {
                    self.go_to(Step::Checks);
                }
            }
        }
    }

    /// What was judged against another spec says nothing of this one.
    fn forget_judgements(&mut self) {
        (self.checks, self.review) = (None, None);
        self.skipped_checks.clear();
    }
}
