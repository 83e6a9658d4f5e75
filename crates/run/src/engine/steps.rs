//! Where each outcome of a step leads.

use accord_formats::delivery::{Ask, Limits};
use accord_formats::review::Class;

use super::{Checks, Goal, Outcome, Remark, State, Step, Usage, Wait};

/// How often a step may be unfit or ask what was answered, before a person must look.
pub(super) const MAX_STUMBLES: u32 = 3;

impl State {
    pub(super) fn finish_step(&mut self, step: Step, outcome: &Outcome, usage: Usage) {
        match step.role() {
            Some(_) => self.spent.add_call(usage),
            None => self.spent.usage = self.spent.usage.plus(usage),
        }
        // A person's edit or decision has overtaken the step.
        if !self.is_begun || step != self.step || self.end.is_some() {
            return;
        }
        self.is_begun = false;
        self.is_paused |= std::mem::take(&mut self.stops_after_step);
        self.follow(step, outcome);
        if self.wait.is_some() || self.end.is_some() {
            return;
        }
        if let Some(what) = exceeded(self.step_limits, usage).filter(|_| step.role().is_some()) {
            self.wait = Some(Wait::OutOfBudget { what: format!("the {step} step took {what}") });
        }
    }

    fn follow(&mut self, step: Step, outcome: &Outcome) {
        match outcome {
            Outcome::Failed { reason } => {
                self.wait = Some(Wait::StepFailed { reason: reason.clone() })
            }
            Outcome::OutOfTime => {
                self.wait =
                    Some(Wait::OutOfBudget { what: format!("the {step} step ran out of time") })
            }
            Outcome::OverBudget => {
                let what = format!("the {step} step was stopped at its limit of cost or tokens");
                self.wait = Some(Wait::OutOfBudget { what })
            }
            Outcome::Asked { question } => {
                self.stumbles += 1;
                let is_deaf = self.stumbles > MAX_STUMBLES && self.answer_to(question).is_some();
                self.wait = Some(if is_deaf {
                    let reason =
                        format!("the agent keeps asking what is answered: {}", question.text);
                    Wait::StepFailed { reason }
                } else {
                    Wait::Question { question: question.clone() }
                });
            }
            Outcome::Unfit { problems } => {
                self.stumbles += 1;
                self.feedback.push(problems.clone());
                self.go_to(if step == Step::Red { Step::Tests } else { step });
                if self.stumbles >= MAX_STUMBLES {
                    self.wait = Some(Wait::StepFailed {
                        reason: format!("after {MAX_STUMBLES} tries, {problems}"),
                    });
                }
            }
            done => {
                // New tests are good only once they have failed.
                if step != Step::Tests {
                    self.stumbles = 0;
                    self.feedback.clear();
                }
                self.advance(step, done);
            }
        }
    }

    fn advance(&mut self, step: Step, outcome: &Outcome) {
        match (step, outcome) {
            (_, Outcome::Opened { sources }) => {
                self.sources.clone_from(sources);
                match self.start.goal {
                    Goal::Task { .. } => self.go_to(Step::Spec),
                    Goal::Spec { .. } => self.go_to(Step::Plan),
                    Goal::File(_) => self.next_round(),
                }
            }
            (_, Outcome::Submitted { open_questions }) => {
                self.end_pass();
                self.wait = Some(Wait::SpecApproval { open_questions: open_questions.clone() })
            }
            (_, Outcome::Red { tests }) => {
                self.tests.clone_from(tests);
                self.next_round();
            }
            (Step::Checks, Outcome::Checked(checks)) => self.after_checks(checks),
            (Step::Review, Outcome::Reviewed(review)) => {
                self.review = Some(review.clone());
                // Red checks outrank the reviewer.
                if review.approved && self.is_green() && self.has_unseen_note {
                    self.go_to(Step::Review);
                } else if review.approved && self.is_green() {
                    self.remarks.clear();
                    self.wait = Some(Wait::CodeApproval);
                } else if self.iteration < self.max_iterations {
                    self.next_round();
                } else {
                    self.wait = Some(Wait::OutOfRounds);
                }
            }
            (_, Outcome::Triaged { remarks }) => self.route(remarks),
            (Step::Plan, Outcome::Done { reply }) => {
                self.plan.clone_from(reply);
                self.go_to(Step::Tests);
            }
            (Step::Tests, _) => self.go_to(Step::Red),
            (Step::Build, Outcome::Done { reply }) => {
                self.reply.clone_from(reply);
                self.go_to(Step::Checks);
            }
            (Step::Finish, _) if self.opens_pr => self.go_to(Step::Publish),
            (Step::Finish, _) => self.succeed(),
            (Step::Publish, Outcome::Published { url }) => {
                self.pr_url = Some(url.clone());
                self.succeed();
            }
            _ => {
                self.wait = Some(Wait::StepFailed {
                    reason: format!("the {step} step ended in a way that it cannot"),
                })
            }
        }
    }

    /// A round that a person's decision calls for is granted with it.
    pub(super) fn next_round(&mut self) {
        self.iteration = self.iteration.saturating_add(1);
        self.max_iterations = self.max_iterations.max(self.iteration);
        self.go_to(Step::Build);
    }

    fn after_checks(&mut self, checks: &Checks) {
        let mut checks = checks.clone();
        checks
            .results
            .iter_mut()
            .for_each(|check| check.must_pass &= !self.skipped_checks.contains(&check.name));
        let settings = &self.start.settings;
        let is_stuck = checks.failing().any(|check| !check.started)
            || self.checks.as_ref().is_some_and(|last| checks.fails_as(last));
        let asks = match settings.human.checks.ask {
            _ if self.asks_on_failure => true,
            _ if settings.autonomous => false,
            Ask::Always => true,
            Ask::Repeat => is_stuck && self.iteration < self.max_iterations,
            Ask::Exhausted => false,
        };
        self.go_to(Step::Review);
        self.wait = (asks && checks.failing().next().is_some()).then_some(Wait::FailingChecks);
        self.checks = Some(checks);
    }

    fn route(&mut self, remarks: &[Remark]) {
        self.triaged.extend_from_slice(remarks);
        self.remarks =
            remarks.iter().filter(|remark| remark.class.needs_action()).cloned().collect();
        let rules = remarks.iter().filter(|remark| remark.class == Class::Rule);
        rules.for_each(|remark| self.bind(&remark.text));
        if self.start.goal.spec().is_some()
            && remarks.iter().any(|remark| remark.class == Class::Spec)
        {
            self.go_to(Step::Spec);
        } else if self.remarks.is_empty() {
            self.go_to(Step::Checks);
        } else {
            self.next_round();
        }
    }
}

/// The limit that `usage` has reached, in words.
pub(super) fn exceeded(limits: Limits, usage: Usage) -> Option<String> {
    let cost = limits.cost_usd.zip(usage.cost_usd).filter(|(limit, used)| used >= limit);
    let tokens = limits.tokens.zip(usage.tokens).filter(|(limit, used)| used >= limit);
    let seconds = limits
        .seconds
        .map(|limit| (limit, usage.millis / 1000))
        .filter(|(limit, used)| used >= limit);
    (cost.map(|(limit, used)| format!("${used:.2} of ${limit:.2}")))
        .or(tokens.map(|(limit, used)| format!("{used} of {limit} tokens")))
        .or(seconds.map(|(limit, used)| format!("{used} of {limit} s")))
}
