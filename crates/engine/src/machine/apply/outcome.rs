//! How a step starts, and where each of its outcomes leads.

use accord_formats::delivery::Ask;
use accord_formats::review::Class;

use crate::machine::state::{MAX_TRIES, State};
use crate::types::{Checks, Goal, Outcome, Remark, Review, Step, StepError, Usage, Wait};

impl State {
    pub(super) fn start_step(&mut self, step: Step) {
        // Only the step that is due can start, so that none is ever left out.
        if step != self.progress.step || self.progress.wait.is_some() || self.is_stopping() {
            return;
        }
        self.budget.begin_attempt(step.role().is_some());
        if !self.progress.is_started {
            self.work.started_at.insert(step, self.commit.clone());
        }
        self.add_checkpoint();
        self.progress.is_started = true;
        self.delivery.may_publish = false;
        self.instructions.conversation.clear();
        if step.role().is_some() && !std::mem::take(&mut self.instructions.unread_notes).is_empty()
        {
            // Reviewers who have approved without the note are asked again.
            self.work.partial_review.take_if(|so_far| so_far.review.approved);
        }
    }

    /// The step stays started, as after a crash. It is tried again if that may help.
    pub(super) fn fail_attempt(&mut self, error: &StepError) {
        self.budget.finish_attempt(error.usage, self.progress.step.role().is_some());
        if !self.progress.is_started || self.has_ended() {
            return;
        }
        self.progress.errors += 1;
        if !error.is_retryable || self.progress.errors >= MAX_TRIES {
            self.progress.wait = Some(Wait::StepFailed { reason: error.reason.clone() });
        }
    }

    pub(super) fn finish_step(&mut self, step: Step, outcome: &Outcome, usage: Usage) {
        self.budget.finish_attempt(usage, step.role().is_some());
        match step {
            Step::Open => self.instructions.is_spec_decided = false,
            Step::Red => self.hand_edits.since_red.clear(),
            _ => {}
        }
        // A person's edit or decision came first, so the outcome is out of date.
        if !self.progress.is_started || step != self.progress.step || self.has_ended() {
            return;
        }
        self.progress.is_started = false;
        self.progress.errors = 0;
        self.progress.is_paused |= std::mem::take(&mut self.instructions.stops_after_step);
        self.follow_outcome(step, outcome);
        if self.progress.wait.is_none()
            && !self.has_ended()
            && let Some(what) = step.role().and(self.budget.step_limit_reached(usage))
        {
            let what = format!("the {step} step took {what}");
            self.progress.wait = Some(Wait::OutOfBudget { what });
        }
        if matches!(self.progress.wait, Some(Wait::OutOfBudget { .. })) {
            self.budget.overrun = Some(usage);
        }
    }

    fn follow_outcome(&mut self, step: Step, outcome: &Outcome) {
        let wait = match outcome {
            Outcome::Failed { reason } => Wait::StepFailed { reason: reason.clone() },
            Outcome::OutOfTime => {
                Wait::OutOfBudget { what: format!("the {step} step ran out of time") }
            }
            Outcome::OverBudget => Wait::OutOfBudget {
                what: format!("the {step} step was stopped at its limit of cost or tokens"),
            },
            Outcome::Asked { question } => {
                self.progress.retries += 1;
                let is_answered = self.instructions.answer_to(question).is_some();
                if is_answered && self.progress.retries > MAX_TRIES {
                    let reason =
                        format!("the agent keeps asking what is answered: {}", question.text);
                    Wait::StepFailed { reason }
                } else {
                    Wait::Question { question: question.clone() }
                }
            }
            Outcome::Unusable { problems } => {
                self.progress.retries += 1;
                self.work.feedback.push(problems.clone());
                self.go_to(if step == Step::Red { Step::Tests } else { step });
                if self.progress.retries < MAX_TRIES {
                    return;
                }
                Wait::StepFailed { reason: format!("after {MAX_TRIES} tries, {problems}") }
            }
            done => return self.advance(step, done),
        };
        self.progress.wait = Some(wait);
    }

    /// Moves on from a step that has done its work.
    fn advance(&mut self, step: Step, outcome: &Outcome) {
        // New tests count as good only once the red step has seen them fail.
        if step != Step::Tests {
            self.progress.retries = 0;
            self.work.feedback.clear();
        }
        match (step, outcome) {
            (_, Outcome::Opened { sources }) => {
                self.work.sources.clone_from(sources);
                match self.start.goal {
                    Goal::Task { .. } => self.go_to(Step::Spec),
                    Goal::Spec { .. } => self.go_to(Step::Plan),
                    Goal::File(_) => self.next_round(),
                }
            }
            (_, Outcome::Submitted { open_questions }) => {
                self.end_pass();
                let open_questions = open_questions.clone();
                self.progress.wait = Some(Wait::SpecApproval { open_questions });
            }
            (Step::Plan, Outcome::Done { reply }) => {
                self.work.plan.clone_from(reply);
                self.go_to(Step::Tests);
            }
            (_, Outcome::Red { tests }) => {
                self.work.tests.clone_from(tests);
                self.next_round();
            }
            (Step::Build, Outcome::Done { reply }) => {
                self.work.reply.clone_from(reply);
                self.go_to(Step::Checks);
            }
            (Step::Checks, Outcome::Checked(checks)) => self.follow_checks(checks.clone()),
            (Step::Review, Outcome::PartlyReviewed(so_far)) => {
                self.work.partial_review = Some(so_far.clone());
            }
            (Step::Review, Outcome::Reviewed(review)) => self.follow_review(review),
            (_, Outcome::Triaged { remarks }) => self.follow_triage(remarks),
            (Step::Tests, _) => self.go_to(Step::Red),
            (Step::Finish, _) if self.delivery.opens_pr => self.go_to(Step::Publish),
            (Step::Finish, _) => self.succeed(),
            (Step::Publish, Outcome::Published { url }) => {
                self.delivery.pr_url = Some(url.clone());
                self.succeed();
            }
            _ => {
                let reason = format!("the {step} step ended in a way that it cannot");
                self.progress.wait = Some(Wait::StepFailed { reason });
            }
        }
    }

    /// The reviewer is next. If checks fail, the settings say whether a person is asked first.
    fn follow_checks(&mut self, mut checks: Checks) {
        checks.skip(&self.instructions.skipped_checks);
        let settings = &self.start.settings;
        let is_stuck = checks.failing().any(|check| !check.started)
            || self.work.checks.as_ref().is_some_and(|last| checks.fails_as(last));
        let asks = match settings.human.checks.ask {
            _ if self.asks_on_failure() => true,
            _ if settings.autonomous => false,
            Ask::Repeat => is_stuck && self.has_rounds_left(),
            Ask::Always | Ask::Exhausted => false,
        };
        self.go_to(Step::Review);
        if asks && checks.failing().next().is_some() {
            self.progress.wait = Some(Wait::FailingChecks);
        }
        self.work.checks = Some(checks);
    }

    fn follow_review(&mut self, review: &Review) {
        self.work.review = Some(review.clone());
        self.work.partial_review = None;
        // A reviewer cannot approve work whose checks fail.
        let is_approved = review.approved && self.work.is_green();
        if is_approved && !self.instructions.unread_notes.is_empty() {
            self.go_to(Step::Review);
        } else if is_approved {
            self.work.remarks.clear();
            self.progress.wait = Some(Wait::CodeApproval);
        } else if self.has_rounds_left() {
            self.next_round();
        } else {
            self.progress.wait = Some(Wait::OutOfRounds);
        }
    }

    /// Remarks on the spec go to the architect, and others that need a change to the builder.
    fn follow_triage(&mut self, remarks: &[Remark]) {
        self.work.triaged.extend_from_slice(remarks);
        self.work.remarks = remarks.iter().filter(|it| it.class.needs_action()).cloned().collect();
        for rule in remarks.iter().filter(|remark| remark.class == Class::Rule) {
            self.instructions.add_rule(&rule.text);
        }
        if self.start.goal.spec().is_some() && remarks.iter().any(|it| it.class == Class::Spec) {
            self.go_to(Step::Spec);
        } else if self.work.remarks.is_empty() {
            self.go_to(Step::Checks);
        } else {
            self.next_round();
        }
    }

    fn has_rounds_left(&self) -> bool {
        self.progress.iteration < self.progress.max_iterations
    }
}
