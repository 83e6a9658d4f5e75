//! The answers that each wait takes, and where they lead.

use accord_formats::delivery::Limits;
use accord_formats::wording;

use super::{Choice, Decider, Goal, State, Status, Step, Wait};

impl State {
    /// What a person can answer now, the usual answer first.
    pub fn choices(&self) -> Vec<Choice> {
        use Choice::{Answer, Approve, Continue, FinishIncomplete, FixByHand, Reject, Return};
        let failing = self.checks.iter().flat_map(|checks| checks.failing());
        let failing: Vec<String> = failing.map(|check| check.name.clone()).collect();
        let skip = (!failing.is_empty()).then_some(Choice::Skip(failing));
        let ways_out =
            [Choice::TestIsWrong, FixByHand].into_iter().chain(skip).chain([Choice::BackToSpec]);
        match self.wait.as_ref().filter(|_| self.end.is_none()) {
            None => Vec::new(),
            Some(Wait::SpecApproval { .. } | Wait::CodeApproval) => vec![Approve, Return, Reject],
            Some(Wait::SpecEscalated | Wait::Outward { .. }) => vec![Approve, Reject],
            Some(Wait::Question { .. }) => vec![Answer, Reject],
            Some(Wait::FailingChecks) => {
                [Choice::Retry].into_iter().chain(ways_out).chain([Reject]).collect()
            }
            Some(Wait::OutOfRounds) => [Choice::OneMoreRound]
                .into_iter()
                .chain(ways_out)
                .chain([FinishIncomplete, Reject])
                .collect(),
            Some(Wait::OutOfBudget { .. }) => {
                vec![Choice::AddBudget(Limits::default()), FinishIncomplete]
            }
            Some(Wait::Clash { .. }) => vec![Choice::Mine, Choice::Theirs, Choice::Merge],
            Some(
                Wait::SourcesChanged { .. }
                | Wait::Paused
                | Wait::GoalFile { .. }
                | Wait::StepFailed { .. },
            ) => {
                vec![Continue, Reject]
            }
        }
    }

    pub(super) fn take_choice(&mut self, choice: &Choice, comment: &str, by: &Decider) {
        // A wait that `next` derives is not stored until it is answered.
        let Some(wait) = self.waits_for() else { return };
        let stored = self.wait.replace(wait.clone());
        let is_offered = self.choices().iter().any(|offer| offer.name() == choice.name());
        if self.end.is_some() || !(is_offered || *choice == Choice::Reject) {
            self.wait = stored;
            return;
        }
        if *by != Decider::Automatic {
            (self.stumbles, self.is_paused) = (0, false);
        }
        let said = Vec::from_iter((!comment.is_empty()).then(|| comment.to_owned()));
        match (choice, wait) {
            (Choice::Reject, Wait::Outward { .. }) => {
                self.opens_pr = false;
                self.succeed();
            }
            (Choice::Reject, _) if *by == Decider::Automatic => {
                let status = Some(self.status()).filter(|status| *status != Status::Waiting);
                self.end_as(status.unwrap_or(Status::Failed), comment.to_owned());
            }
            (Choice::Reject, _) => {
                let reason = format!("{by} rejected the work: {comment}");
                self.end_as(Status::Failed, reason.trim_end_matches([':', ' ']).to_owned())
            }
            (Choice::FinishIncomplete, wait) => {
                self.end_as(Status::IncompleteScope, format!("{by} ended it incomplete; {wait}"))
            }
            (Choice::Approve, Wait::Outward { .. }) => {
                self.go_to(Step::Publish);
                self.may_publish = true;
            }
            (Choice::Approve, wait) => {
                self.bind(comment);
                self.approver = (wait == Wait::CodeApproval).then(|| by.clone());
                self.go_to(if wait == Wait::CodeApproval { Step::Finish } else { Step::Plan });
            }
            (Choice::Answer, Wait::Question { question }) => {
                if self.answer_to(&question).is_some() {
                    self.feedback
                        .push(format!("You asked this before: {} {comment}", question.text));
                } else {
                    self.bind(&format!("{} {comment}", question.text));
                }
                self.answered.push((wording(&question.text), comment.to_owned()));
                self.wait = None;
            }
            (Choice::Return | Choice::Retry | Choice::OneMoreRound, _) => {
                self.feedback = said;
                self.next_round();
            }
            (Choice::TestIsWrong, _) if self.start.goal.spec().is_none() => {
                self.bind(&format!("A test is wrong, and the builder is to mend it: {comment}"));
                self.next_round();
            }
            (Choice::BackToSpec, _) if let Goal::File(brief) = &self.start.goal => {
                let file = brief.file.clone();
                self.bind(comment);
                self.go_to(Step::Checks);
                (self.checks, self.wait) = (None, Some(Wait::GoalFile { file }));
            }
            (Choice::TestIsWrong | Choice::BackToSpec, _) => {
                self.feedback = said;
                self.go_to(if *choice == Choice::BackToSpec { Step::Spec } else { Step::Tests });
            }
            (Choice::FixByHand, _) => {
                self.go_to(Step::Checks);
                (self.checks, self.wait) = (None, Some(Wait::Paused));
            }
            (Choice::Skip(names), _) => {
                self.skipped_checks.extend(names.iter().cloned());
                let results = self.checks.iter_mut().flat_map(|checks| &mut checks.results);
                results.for_each(|check| check.must_pass &= !names.contains(&check.name));
                self.bind(comment);
                self.go_to(Step::Review);
            }
            (Choice::AddBudget(more), _) => {
                self.add_budget(*more);
                self.wait = None;
            }
            (Choice::Continue, Wait::SourcesChanged { .. }) => {
                (self.checks, self.review) = (None, None);
                self.tests.clear();
                self.go_to(Step::Open);
            }
            _ => {
                self.bind(comment);
                self.wait = None;
            }
        }
    }

    /// The run gets `more` on top of what it has used, and each step on top of its limit.
    fn add_budget(&mut self, more: Limits) {
        let budget = &self.start.settings.budget;
        let used = self.spent.usage;
        let raised = |limits: Limits, used: super::Usage, again: Limits| Limits {
            cost_usd: limits.cost_usd.map(|limit| {
                limit.max(used.cost_usd.unwrap_or_default()) + again.cost_usd.unwrap_or_default()
            }),
            tokens: limits.tokens.map(|limit| {
                limit
                    .max(used.tokens.unwrap_or_default())
                    .saturating_add(again.tokens.unwrap_or_default())
            }),
            seconds: limits.seconds.map(|limit| {
                limit.max(used.millis / 1000).saturating_add(again.seconds.unwrap_or_default())
            }),
        };
        let or_again = |first: Limits| if more == Limits::default() { first } else { more };
        self.run_limits = raised(self.run_limits, used, or_again(budget.run));
        self.step_limits = raised(self.step_limits, super::Usage::default(), or_again(budget.step));
    }
}
