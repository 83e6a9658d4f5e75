//! Where a run stands, and why.

use std::fmt;

use serde::Serialize;

use super::{State, Step, Wait};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    Waiting,
    AwaitingApproval,
    IncompleteScope,
    Escalated,
    Failed,
    Success,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct End {
    pub status: Status,
    failed_step: Option<String>,
    reason: Option<String>,
}

impl State {
    /// Ends the run where it stands, for `reason`.
    pub(super) fn end_as(&mut self, status: Status, reason: String) {
        self.end = Some(End { status, failed_step: Some(self.stage()), reason: Some(reason) });
        self.wait = None;
    }

    pub(super) fn succeed(&mut self) {
        (self.wait, self.end) =
            (None, Some(End { status: Status::Success, failed_step: None, reason: None }));
    }

    /// It is approved, and neither applied nor in a pull request.
    pub fn awaits_delivery(&self) -> bool {
        self.status() == Status::Success && !self.is_applied && self.pr_url.is_none()
    }

    pub(crate) fn awaits_spec_decision(&self) -> bool {
        matches!(self.wait, Some(Wait::SpecApproval { .. } | Wait::SpecEscalated))
    }

    pub fn status(&self) -> Status {
        let is_incomplete = self.checks.as_ref().is_some_and(|checks| checks.is_incomplete);
        match (&self.end, &self.wait) {
            (Some(end), _) => end.status,
            (None, None) => Status::Running,
            (None, Some(Wait::CodeApproval)) => Status::AwaitingApproval,
            (None, Some(Wait::OutOfRounds)) if is_incomplete => Status::IncompleteScope,
            (None, Some(Wait::OutOfRounds | Wait::SpecEscalated)) => Status::Escalated,
            (None, Some(Wait::StepFailed { .. })) => Status::Failed,
            (None, Some(_)) => Status::Waiting,
        }
    }

    /// Where the run stands, as `failed_step` names it.
    fn stage(&self) -> String {
        match (&self.wait, &self.checks) {
            (Some(Wait::SpecApproval { .. } | Wait::SpecEscalated), _) => "spec-review".into(),
            (Some(Wait::CodeApproval), _) => "code-review".into(),
            (Some(Wait::OutOfRounds), Some(checks)) if !checks.is_green() => {
                Step::Checks.to_string()
            }
            (Some(Wait::OutOfRounds), _) => Step::Review.to_string(),
            _ => self.step.to_string(),
        }
    }

    pub fn failed_step(&self) -> Option<String> {
        match (&self.end, self.status()) {
            (Some(end), _) => end.failed_step.clone(),
            (None, Status::Escalated | Status::Failed | Status::IncompleteScope) => {
                Some(self.stage())
            }
            _ => None,
        }
    }

    pub fn reason(&self) -> Option<String> {
        let wait = self.wait.as_ref().map(|wait| match wait {
            Wait::OutOfRounds | Wait::FailingChecks => format!("{wait}: {}", self.shortfall()),
            _ => wait.to_string(),
        });
        self.end.as_ref().map_or(wait, |end| end.reason.clone())
    }

    /// The first thing that keeps the work from approval.
    fn shortfall(&self) -> String {
        let checks = self.checks.clone().unwrap_or_default();
        let failing: Vec<&str> = checks.failing().map(|check| check.name.as_str()).collect();
        let found =
            (!failing.is_empty()).then(|| failing.join(", ")).or(checks.refusals.first().cloned());
        found.or(self.review.as_ref().map(|review| review.reason.clone())).unwrap_or_default()
    }
}
