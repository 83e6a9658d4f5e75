//! What the cases of one test add up to.

use accord_gate::Outcome;
use accord_source::report::{Case, Status};

use crate::results::tail;

/// How a test ended, by a report.
#[derive(Clone)]
pub(super) struct Judged {
    pub(super) outcome: Outcome,
    pub(super) why: String,
    /// Whether it passed only when the runner tried it again.
    pub(super) is_retried: bool,
}

impl From<(Outcome, String)> for Judged {
    fn from((outcome, why): (Outcome, String)) -> Self {
        Self { outcome, why, is_retried: false }
    }
}

/// Of some cases, the first that failed, that was skipped and that was retried, each as its name
/// and reason.
#[derive(Default)]
pub(super) struct FirstFailures {
    pub(super) failed: Option<String>,
    pub(super) skipped: Option<String>,
    retried: Option<String>,
}

impl FirstFailures {
    pub(super) fn note(&mut self, case: &Case<'_>) {
        let first = match case.status {
            Status::Passed => return,
            Status::Retried => &mut self.retried,
            Status::Skipped => &mut self.skipped,
            Status::Failed => &mut self.failed,
        };
        first.get_or_insert_with(|| {
            let parts = [case.name.trim(), case.detail.trim()].into_iter();
            tail(&parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": "))
        });
    }

    /// The result of a test that has these cases, and at least one.
    pub(super) fn judged(&self) -> Judged {
        match (&self.failed, &self.skipped) {
            (Some(reason), _) => (Outcome::Failed, reason.clone()).into(),
            (_, Some(reason)) => (Outcome::Ignored, reason.clone()).into(),
            _ => Judged {
                outcome: Outcome::Passed,
                why: self.retried.clone().unwrap_or_default(),
                is_retried: self.retried.is_some(),
            },
        }
    }
}
