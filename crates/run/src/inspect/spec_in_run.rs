//! A spec that is in a run's worktree, and when a person may decide on it there.

use std::collections::BTreeMap;

use accord_engine::{Choice, Question};
use accord_project::decisions::approval::StateChange;
use accord_project::inspect::bundle;
use accord_project::{Error, Project, Result};

use crate::commands::{Resolution, Submitted, decision_comment, run_with_spec};
use crate::local::Journal;

/// A spec that a run has drafted or reworked, so that the user's checkout lacks this version.
pub struct SpecInRun {
    /// The run.
    pub journal: Journal,
    /// The run's worktree, where the spec and the decisions on it are.
    pub worktree: Project,
    /// The spec's open questions. `None` unless the run waits for a decision on the spec.
    pub open_questions: Option<Vec<Question>>,
}

impl SpecInRun {
    /// Finds the spec `name`. `None` if the one in the user's own checkout is meant.
    pub fn find(project: &Project, name: &str) -> Option<Self> {
        let (journal, worktree) = run_with_spec(project, name)?;
        let open_questions = Submitted::of(project, journal.clone()).map(|it| it.open_questions);
        Some(Self { journal, worktree, open_questions })
    }

    /// Fails if the run has yet to write the spec `name`.
    pub fn require_drafted(&self, name: &str) -> Result<()> {
        if bundle::find(&self.worktree, name).is_ok_and(|found| found.spec.is_some()) {
            return Ok(());
        }
        let message = format!("the run {} has not drafted the spec yet", self.journal.id);
        Err(Error::not_found(message, self.log_hint()))
    }

    /// Refuses while a process is working on the run.
    pub fn require_idle(&self) -> Result<()> {
        let run = &self.journal.id;
        if self.journal.is_driven() {
            return Err(Error::refused(
                format!("the run {run} is at work on this spec"),
                format!("wait until it stops, or steer it: accord note {run} TEXT"),
            ));
        }
        Ok(())
    }

    /// The open questions. Refuses unless the run waits for a decision on the spec.
    pub fn require_waiting(&self) -> Result<&[Question]> {
        self.open_questions.as_deref().ok_or_else(|| {
            let run = &self.journal.id;
            let message = format!("the spec is in the run {run}, which does not wait on it");
            Error::refused(message, self.log_hint())
        })
    }

    fn log_hint(&self) -> String {
        format!("see where it stands: accord log {}", self.journal.id)
    }
}

/// The comment for a `choice` on a run: the person's own, then their `answers` to the open
/// questions of the spec that the run waits on.
pub fn choice_comment(
    project: &Project,
    journal: &Journal,
    choice: &Choice,
    comment: &str,
    answers: &BTreeMap<usize, Resolution>,
) -> Result<String> {
    let questions = Submitted::of(project, journal.clone()).map(|it| it.open_questions);
    let change =
        if *choice == Choice::Approve { StateChange::Approve } else { StateChange::Return };
    decision_comment(change, comment, &questions.unwrap_or_default(), answers)
}
