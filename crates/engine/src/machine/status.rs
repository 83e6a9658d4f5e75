//! A run's status, and the reason for it.

use super::parts::End;
use super::state::State;
use crate::types::{Status, Step, Wait};

impl State {
    /// Whether the run works, waits or has ended.
    pub fn status(&self) -> Status {
        let is_incomplete = self.work.checks.as_ref().is_some_and(|checks| checks.is_incomplete);
        match (&self.progress.end, &self.progress.wait) {
            (Some(end), _) => end.status,
            (None, None) => Status::Running,
            (None, Some(Wait::CodeApproval)) => Status::AwaitingApproval,
            (None, Some(Wait::OutOfRounds)) if is_incomplete => Status::IncompleteScope,
            (None, Some(Wait::OutOfRounds | Wait::SpecEscalated)) => Status::Escalated,
            (None, Some(Wait::StepFailed { .. })) => Status::Failed,
            (None, Some(_)) => Status::Waiting,
        }
    }

    /// Whether the run is over, with or without success.
    pub fn has_ended(&self) -> bool {
        self.progress.end.is_some()
    }

    /// Whether the state's commit is an approved result, whatever became of its pull request.
    pub fn is_deliverable(&self) -> bool {
        self.status() == Status::Success || self.progress.step == Step::Publish
    }

    /// Whether the run has ended with a result that is neither applied nor in a pull request.
    pub fn awaits_delivery(&self) -> bool {
        let delivery = &self.delivery;
        self.has_ended()
            && self.is_deliverable()
            && !delivery.is_applied
            && delivery.pr_url.is_none()
    }

    /// Whether an agent is still to be called, unless a person ends the run or sends it back.
    pub fn has_agent_ahead(&self) -> bool {
        !self.has_ended()
            && self.progress.step < Step::Finish
            && self.progress.wait != Some(Wait::CodeApproval)
    }

    /// Whether the run waits for a person whenever checks fail, by its switch or its settings.
    pub fn asks_on_failure(&self) -> bool {
        self.instructions.asks_on_failure || self.start.settings.always_asks()
    }

    /// Whether the run waits for a decision on its spec.
    pub fn awaits_spec_decision(&self) -> bool {
        matches!(self.progress.wait, Some(Wait::SpecApproval { .. } | Wait::SpecEscalated))
    }

    /// Where a run that did not succeed has stopped: a step, `spec-review` or `code-review`.
    pub fn failed_step(&self) -> Option<String> {
        match (&self.progress.end, self.status()) {
            (Some(end), _) => end.failed_step.clone(),
            (None, Status::Escalated | Status::Failed | Status::IncompleteScope) => {
                Some(self.stage())
            }
            _ => None,
        }
    }

    /// Why the run waits, or why it ended without success.
    pub fn reason(&self) -> Option<String> {
        match &self.progress.end {
            Some(end) => end.reason.clone(),
            None => self.progress.wait.as_ref().map(|wait| self.describe_wait(wait)),
        }
    }

    pub(super) fn describe_wait(&self, wait: &Wait) -> String {
        match wait {
            Wait::OutOfRounds | Wait::FailingChecks => format!("{wait}: {}", self.first_obstacle()),
            _ => wait.to_string(),
        }
    }

    /// Ends the run without success.
    pub(super) fn end_as(&mut self, status: Status, reason: String) {
        let failed_step = Some(self.stage());
        self.progress.end = Some(End { status, failed_step, reason: Some(reason) });
        self.progress.wait = None;
    }

    /// Ends the run as failed because of `what` a person did, with their comment.
    pub(super) fn end_by_person(&mut self, what: String, comment: &str) {
        let reason = format!("{what}: {comment}");
        self.end_as(Status::Failed, reason.trim_end_matches([':', ' ']).to_owned());
    }

    pub(super) fn succeed(&mut self) {
        self.progress.end = Some(End { status: Status::Success, failed_step: None, reason: None });
        self.progress.wait = None;
    }

    /// Where the run is, in the words of [`State::failed_step`].
    fn stage(&self) -> String {
        match (&self.progress.wait, &self.work.checks) {
            (Some(Wait::SpecApproval { .. } | Wait::SpecEscalated), _) => "spec-review".into(),
            (Some(Wait::CodeApproval), _) => "code-review".into(),
            (Some(Wait::OutOfRounds), Some(checks)) if !checks.is_green() => {
                Step::Checks.to_string()
            }
            (Some(Wait::OutOfRounds), _) => Step::Review.to_string(),
            _ => self.progress.step.to_string(),
        }
    }

    /// The first thing that keeps the work from approval.
    fn first_obstacle(&self) -> String {
        let failing = self.failing_checks();
        let refusal = self.work.checks.as_ref().and_then(|checks| checks.refusals.first());
        let objection = self.work.review.as_ref().map(|review| &review.reason);
        if failing.is_empty() {
            refusal.or(objection).cloned().unwrap_or_default()
        } else {
            failing.join(", ")
        }
    }

    /// The names of the checks that must pass and did not.
    pub(super) fn failing_checks(&self) -> Vec<String> {
        let failing = self.work.checks.iter().flat_map(|checks| checks.failing());
        failing.map(|check| check.name.clone()).collect()
    }
}
