//! The answers that each wait takes, and where they lead.

use accord_formats::delivery::Limits;
use accord_formats::wording;

use super::{Choice, Decider, State, Status, Step, Wait};

impl State {
    /// What a person can answer now, the usual answer first.
    pub fn choices(&self) -> Vec<Choice> {
        use Choice::{Answer, Approve, Continue, FinishIncomplete, FixByHand, Reject, Return};
        let with_spec = [Choice::TestIsWrong, Choice::BackToSpec]
            .into_iter()
            .filter(|_| self.start.goal.spec().is_some());
        match self.wait.as_ref().filter(|_| self.end.is_none()) {
            None => Vec::new(),
            Some(Wait::SpecApproval { .. } | Wait::CodeApproval) => vec![Approve, Return, Reject],
            Some(Wait::SpecEscalated | Wait::Outward { .. }) => vec![Approve, Reject],
            Some(Wait::Question { .. }) => vec![Answer, Reject],
            Some(Wait::FailingChecks) => {
                let failing = self
                    .checks
                    .iter()
                    .flat_map(|checks| checks.failing())
                    .map(|check| check.name.clone());
                [Choice::Retry, FixByHand, Choice::Skip(failing.collect())]
                    .into_iter()
                    .chain(with_spec)
                    .chain([Reject])
                    .collect()
            }
            Some(Wait::OutOfRounds) => [Choice::OneMoreRound, FixByHand]
                .into_iter()
                .chain(with_spec)
                .chain([FinishIncomplete, Reject])
                .collect(),
            Some(Wait::OutOfBudget { .. }) => {
                vec![Choice::AddBudget(Limits::default()), FinishIncomplete]
            }
            Some(Wait::Clash { .. }) => vec![Choice::Mine, Choice::Theirs, Choice::Merge],
            Some(Wait::SourcesChanged { .. } | Wait::Paused | Wait::StepFailed { .. }) => {
                vec![Continue, Reject]
            }
        }
    }

    pub(super) fn take_choice(&mut self, choice: &Choice, comment: &str, by: &Decider) {
        // A wait that `next` derives is not stored until it is answered.
        self.wait = self.waits_for();
        let Some(wait) = self.wait.clone() else { return };
        if *by != Decider::Automatic {
            self.stumbles = 0;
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
                self.end_as(Status::Failed, format!("{by} rejected the work: {comment}"))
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
                self.bind(&format!("{} {comment}", question.text));
                self.answered.push((wording(&question.text), comment.to_owned()));
                self.wait = None;
            }
            (Choice::Return | Choice::Retry | Choice::OneMoreRound, _) => {
                self.feedback = said;
                self.next_round();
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
        let (budget, used) = (&self.start.settings.budget, self.spent.usage);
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
