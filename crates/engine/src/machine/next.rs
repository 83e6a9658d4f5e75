//! [`State::next`]: what a driver is to do now.

use accord_formats::delivery::PrPolicy;
use serde::{Deserialize, Serialize};

use super::state::{MAX_TRIES, State};
use crate::types::{Choice, Decider, Decision, EditConflict, Event, Goal, Step, Wait};

/// What a driver is to do next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Apply [`Event::StepStarted`], have the step done on [`State::step_input`], and apply its
    /// result.
    Perform(Step),
    /// Apply this event, which is a decision that the run makes by itself.
    Record(Box<Event>),
    /// Take the files back to the state's commit, and apply [`Event::Rewound`].
    Rewind {
        /// The commit that the run was at. Its decision records are to be kept.
        from: String,
    },
    /// Resolve an edit conflict, and apply [`Event::ConflictResolved`].
    ResolveConflict {
        /// The conflict.
        conflict: EditConflict,
        /// The person's choice: `Mine`, `Theirs` or `Merge`.
        choice: Choice,
    },
    /// Do nothing: the run has ended, or waits for a person.
    Stop,
}

/// Something outside the run that a driver looks at between steps, and reports as an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watched {
    /// The stored decisions on the submitted spec: [`Event::SpecDecided`].
    SpecDecision,
    /// Whether the spec still waits for review. The settings then let the run approve it.
    UnapprovedSpec,
    /// The documents that the run was started from: [`Event::SourcesChanged`].
    Sources,
    /// The run's files: [`Event::HandEdit`].
    HandEdits,
}

impl State {
    /// The action that is due.
    pub fn next(&self) -> Action {
        if self.has_ended() {
            return Action::Stop;
        }
        if let Some(from) = self.checkpoints.rewinds_from.clone() {
            return Action::Rewind { from };
        }
        let edits = &self.hand_edits;
        if let Some((conflict, choice)) = edits.conflict.clone().zip(edits.resolution.clone()) {
            return Action::ResolveConflict { conflict, choice };
        }
        let Some(wait) = self.pending_wait() else { return Action::Perform(self.progress.step) };
        let record = |decision| Action::Record(Box::new(Event::Decided(decision)));
        self.automatic_decision(&wait).map_or(Action::Stop, record)
    }

    /// Whether a step that is running is to be ended now, with all that it has started. A driver
    /// then applies [`Event::StepStopped`], unless the step has come to its own end first.
    pub fn is_stopping(&self) -> bool {
        self.progress.is_stopping || self.has_ended()
    }

    /// What a driver is to look at before the next action, in this order.
    pub fn watched(&self) -> Vec<Watched> {
        let progress = &self.progress;
        let is_opening = progress.step == Step::Open;
        let is_reopening = is_opening && self.work.has_begun() && !progress.is_started;
        if self.has_ended() || self.delivery.is_final {
            return Vec::new();
        }
        if is_reopening || self.hand_edits.conflict.is_some() {
            return vec![Watched::HandEdits];
        }
        if is_opening || matches!(progress.wait, Some(Wait::SourcesChanged { .. })) {
            return Vec::new();
        }
        let may_lack_approval = matches!(self.start.goal, Goal::Spec { .. })
            && self.start.settings.approves_specs()
            && !self.instructions.is_spec_decided
            && progress.step == Step::Plan
            && !progress.is_started
            && progress.wait.is_none();
        let decision = self.awaits_spec_decision().then_some(Watched::SpecDecision);
        let spec = decision.or(may_lack_approval.then_some(Watched::UnapprovedSpec));
        spec.into_iter().chain([Watched::Sources, Watched::HandEdits]).collect()
    }

    /// The state with `progress.wait` set to whatever keeps the next step from starting.
    /// Only for a run that no process is driving: a started step is taken for an interrupted one.
    pub fn at_rest(mut self) -> Self {
        if !self.has_ended() {
            self.progress.wait = self.pending_wait();
        }
        self
    }

    /// The wait that an event has set, or one that follows from the rest of the state.
    pub(super) fn pending_wait(&self) -> Option<Wait> {
        let edits = &self.hand_edits;
        let conflict = edits.conflict.as_ref().filter(|_| edits.resolution.is_none());
        let out_of_budget = || {
            let what = self.progress.step.role().and(self.budget.run_limit_reached())?;
            Some(Wait::OutOfBudget { what: format!("the run took {what}") })
        };
        (conflict.map(|conflict| Wait::EditConflict { files: conflict.files.clone() }))
            .or_else(|| self.progress.wait.clone())
            .or_else(|| self.progress.is_to_pause().then_some(Wait::Paused))
            .or_else(out_of_budget)
            .or_else(|| self.publish_risk().map(|why| Wait::PublishApproval { why: why.into() }))
    }

    /// Why a person must approve the push, if one is next.
    fn publish_risk(&self) -> Option<&'static str> {
        if self.progress.step != Step::Publish || self.delivery.may_publish {
            None
        } else if self.progress.is_started {
            Some("the last attempt was cut off, and its outcome is unknown")
        } else if self.budget.spent().usage.read_web {
            Some("an agent has read from the web")
        } else {
            (self.start.settings.delivery.pr == PrPolicy::Approve)
                .then_some("`delivery.pr` is \"approve\"")
        }
    }

    /// The decision that the settings let the run make without a person.
    fn automatic_decision(&self, wait: &Wait) -> Option<Decision> {
        let settings = &self.start.settings;
        let autonomous = settings.autonomous;
        let (choice, comment) = match wait {
            Wait::SpecApproval { .. } if settings.approves_specs() => {
                (Choice::Approve, String::new())
            }
            Wait::CodeApproval if autonomous || !settings.human.code => {
                (Choice::Approve, String::new())
            }
            Wait::Question { question } if self.progress.retries <= MAX_TRIES => {
                let known = self.instructions.answer_to(question).map(str::to_owned);
                (Choice::Answer, known.or_else(|| autonomous.then(|| question.assumption()))?)
            }
            Wait::Question { .. }
            | Wait::OutOfRounds
            | Wait::OutOfBudget { .. }
            | Wait::StepFailed { .. }
            | Wait::SpecEscalated
                if autonomous =>
            {
                (Choice::Reject, self.describe_wait(wait))
            }
            _ => return None,
        };
        Some(Decision::new(choice, &comment, Decider::Automatic))
    }
}
