//! Remembering what each step was given, and going back to it.

use crate::machine::parts::Checkpoint;
use crate::machine::state::State;
use crate::types::Step;

impl State {
    /// An agent's step that goes on after a question or a crash keeps its first checkpoint.
    pub(super) fn add_checkpoint(&mut self) {
        let step = self.progress.step;
        let iteration = self.progress.iteration;
        let is_same_pass =
            |last: &Checkpoint| !last.is_over && last.step == step && last.iteration == iteration;
        if step.role().is_some() && self.checkpoints.list.last().is_some_and(is_same_pass) {
            return;
        }
        let work = &self.work;
        self.checkpoints.list.push(Checkpoint {
            step,
            commit: self.commit.clone(),
            iteration,
            feedback: work.feedback.clone(),
            tests: work.tests.clone(),
            checks: work.checks.clone(),
            review: work.review.clone(),
            remarks: work.remarks.clone(),
            triaged: work.triaged.clone(),
            is_over: false,
        });
    }

    /// Makes the current step's next start a new pass, with a checkpoint of its own.
    pub(super) fn end_pass(&mut self) {
        if let Some(last) = self.checkpoints.list.last_mut() {
            last.is_over = true;
        }
    }

    /// Goes back to the step's last checkpoint. Instructions, usage and hand edits are kept.
    pub(super) fn apply_redo(&mut self, step: Step, note: &str, skipped: &[String]) {
        let list = &mut self.checkpoints.list;
        let found = list.iter().rposition(|it| it.step == step && Step::REDOABLE.contains(&step));
        let Some(checkpoint) = found.and_then(|at| list.drain(at..).next()) else { return };
        list.push(Checkpoint { is_over: false, ..checkpoint.clone() });

        let from = std::mem::replace(&mut self.commit, checkpoint.commit);
        self.checkpoints.rewinds_from.get_or_insert(from);
        self.instructions.add_rule(note);
        self.progress.iteration = checkpoint.iteration;
        self.progress.retries = 0;
        self.progress.errors = 0;
        self.progress.end_pause();

        let work = &mut self.work;
        work.feedback = checkpoint.feedback;
        work.tests = checkpoint.tests;
        work.checks = checkpoint.checks;
        work.checks.iter_mut().for_each(|checks| checks.skip(skipped));
        work.review = checkpoint.review;
        work.remarks = checkpoint.remarks;
        work.triaged = checkpoint.triaged;
        if step <= Step::Plan {
            work.plan.clear();
        }
        let objection = self.instructions.spec_objection.clone();
        let objection = objection.filter(|it| step == Step::Spec && !work.feedback.contains(it));
        work.feedback.extend(objection);
        self.go_to(step);
    }
}
