//! Where each decision leads.

use crate::machine::state::State;
use crate::types::{Choice, Decider, Decision, Goal, Question, SpecDecision, Status, Step, Wait};

impl State {
    /// A choice that the run does not offer changes nothing. `Reject` is always possible.
    pub(super) fn apply_decision(&mut self, decision: &Decision) {
        let choice = &decision.choice;
        if matches!(choice, Choice::Mine | Choice::Theirs | Choice::Merge) {
            self.hand_edits.resolution = self.hand_edits.conflict.as_ref().map(|_| choice.clone());
            self.instructions.add_rule(&decision.comment);
            return;
        }
        let Some(wait) = self.pending_wait().filter(|_| !self.has_ended()) else { return };
        let is_offered = self.choices_for(&wait).iter().any(|offer| offer.name() == choice.name());
        if !is_offered && *choice != Choice::Reject {
            return;
        }
        if decision.by != Decider::Automatic {
            self.progress.retries = 0;
            self.progress.errors = 0;
            if !decision.keeps_pause {
                self.progress.end_pause();
            }
        }
        self.progress.wait = Some(wait.clone());
        self.follow_decision(decision, wait);
    }

    fn follow_decision(
        &mut self,
        Decision { choice, comment, by, commit, .. }: &Decision,
        wait: Wait,
    ) {
        let feedback = Vec::from_iter((!comment.is_empty()).then(|| comment.clone()));
        match (choice, wait) {
            (Choice::Reject, Wait::PublishApproval { .. }) => self.drop_pr(),
            (Choice::Reject, _) if *by == Decider::Automatic => {
                let status = Some(self.status()).filter(|status| *status != Status::Waiting);
                self.end_as(status.unwrap_or(Status::Failed), comment.clone());
            }
            (Choice::Reject, _) => self.end_by_person(format!("{by} rejected the work"), comment),
            (Choice::FinishIncomplete, wait) => {
                self.end_as(Status::IncompleteScope, format!("{by} ended it incomplete; {wait}"));
            }
            (Choice::Approve, Wait::PublishApproval { .. }) => {
                self.go_to(Step::Publish);
                self.delivery.may_publish = true;
            }
            (Choice::Approve, Wait::CodeApproval) => {
                self.instructions.add_rule(comment);
                self.delivery.approver = Some(by.clone());
                if let Some(commit) = commit {
                    self.commit.clone_from(commit);
                }
                self.go_to(Step::Finish);
            }
            (Choice::Approve, _) => {
                self.instructions.add_rule(comment);
                self.delivery.approver = None;
                self.go_to(Step::Plan);
            }
            (Choice::Answer, Wait::Question { question }) => {
                self.add_answer(&question, comment, by)
            }
            (Choice::Return | Choice::Retry | Choice::OneMoreRound, _) => {
                self.work.feedback = feedback;
                self.next_round();
            }
            (Choice::TestIsWrong, _) if self.start.goal.spec().is_none() => {
                let rule = format!("A test is wrong, and the builder is to fix it: {comment}");
                self.instructions.add_rule(&rule);
                self.next_round();
            }
            (Choice::BackToSpec, _) if let Goal::File(goal) = &self.start.goal => {
                let file = goal.path.clone();
                self.instructions.add_rule(comment);
                self.check_again_after(Wait::GoalFile { file });
            }
            (Choice::TestIsWrong | Choice::BackToSpec, _) => {
                self.work.feedback = feedback;
                self.go_to(if *choice == Choice::BackToSpec { Step::Spec } else { Step::Tests });
            }
            (Choice::FixByHand, _) => {
                self.instructions.add_rule(comment);
                self.check_again_after(Wait::Paused);
            }
            (Choice::Skip(names), _) => {
                self.instructions.skipped_checks.extend_from_slice(names);
                self.instructions.add_rule(comment);
                self.work.checks.iter_mut().for_each(|checks| checks.skip(names));
                self.go_to(Step::Review);
            }
            (Choice::AddBudget(more), _) => {
                self.instructions.add_rule(comment);
                self.budget.raise(*more, &self.start.settings.budget);
                self.progress.wait = None;
            }
            (Choice::Continue, Wait::SourcesChanged { .. }) => {
                self.instructions.add_rule(comment);
                self.work.forget_verdicts();
                self.work.tests.clear();
                self.go_to(Step::Open);
            }
            _ => {
                self.instructions.add_rule(comment);
                self.progress.wait = None;
            }
        }
    }

    fn check_again_after(&mut self, wait: Wait) {
        self.go_to(Step::Checks);
        self.work.checks = None;
        self.progress.wait = Some(wait);
    }

    /// The first answer to a question becomes a rule. A later one is only a reminder.
    fn add_answer(&mut self, question: &Question, answer: &str, by: &Decider) {
        let instructions = &mut self.instructions;
        let rule = format!("{} {answer}", question.text);
        if instructions.answer_to(question).is_some() {
            self.work.feedback.push(format!("You asked this before: {rule}"));
        } else {
            instructions.answers.insert(question.key(), answer.to_owned());
            if instructions.add_rule(&rule) && *by == Decider::Automatic {
                instructions.assumptions.push(rule);
            }
        }
        self.progress.wait = None;
    }

    pub(super) fn apply_spec_decision(&mut self, decision: SpecDecision, who: &str, comment: &str) {
        let objects = decision != SpecDecision::Approved && !comment.is_empty();
        self.instructions.spec_objection = objects.then(|| comment.to_owned());
        self.instructions.is_spec_decided = true;
        match decision {
            SpecDecision::Approved => {
                self.instructions.add_rule(comment);
                self.go_to(Step::Plan);
            }
            SpecDecision::Returned => {
                self.instructions.spec_returns += 1;
                self.work.feedback = vec![comment.to_owned()];
                self.go_to(Step::Spec);
            }
            SpecDecision::Escalated => self.progress.wait = Some(Wait::SpecEscalated),
            SpecDecision::Rejected => {
                self.end_by_person(format!("{who} rejected the spec"), comment);
            }
        }
    }
}
