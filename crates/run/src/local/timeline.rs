//! A run's history in words, for the terminal and the page alike.

use accord_engine::{Decider, Decision, Event, Outcome, State, Step, Usage};
use accord_project::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::journal::{Entry, Journal};
use super::wording::{TimelineKind, describe};

/// One thing that happened in a run.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TimelineEntry {
    /// When it happened.
    #[schemars(with = "String")]
    pub at: jiff::Timestamp,
    /// The builder's round. It is 0 before the first.
    pub iteration: u32,
    /// The step that was running or due.
    pub step: Step,
    /// What kind of thing it is.
    pub kind: TimelineKind,
    /// Plain text, with a line for each result. Agents write it, so it must be escaped.
    pub text: String,
    /// Whether it is a decision that the run made by itself.
    pub automatic: bool,
    /// What it used, if it ends an attempt or a call.
    pub usage: Option<Usage>,
    /// Whether an agent was called, so that tokens and cost mean something.
    pub by_agent: bool,
    /// Whether the step's outcome was good. `None` unless it ends a step.
    #[serde(skip)]
    pub went_well: Option<bool>,
}

impl TimelineEntry {
    /// The entry for `event`, which happened in `state`.
    pub fn of(event: &Event, at: jiff::Timestamp, state: &State) -> Self {
        let (kind, text) = describe(event, state);
        let has_agent = state.progress.step.role().is_some();
        let (usage, by_agent, went_well) = match event {
            Event::StepFinished { step, usage, outcome, .. } => {
                (Some(*usage), step.role().is_some(), Some(went_well(outcome)))
            }
            Event::StepStopped { usage } => (Some(usage.cut_off()), has_agent, Some(false)),
            Event::AttemptFailed(error) => (Some(error.usage), has_agent, Some(false)),
            Event::Talked { usage, .. } => (Some(*usage), true, None),
            _ => (None, false, None),
        };
        Self {
            at,
            iteration: state.progress.iteration,
            step: state.progress.step,
            kind,
            text,
            automatic: matches!(event, Event::Decided(Decision { by: Decider::Automatic, .. })),
            usage,
            by_agent,
            went_well,
        }
    }

    /// If this entry's `event` begins an attempt or a call, the entry that says that it never ended.
    fn if_interrupted(&self, event: &Event) -> Option<Self> {
        let (kind, text, by_agent) = match event {
            Event::StepStarted { step } => {
                (TimelineKind::Finished, "interrupted".into(), step.role().is_some())
            }
            Event::TalkStarted { .. } => {
                (TimelineKind::Notice, format!("{}\nthe reply was interrupted", self.text), true)
            }
            _ => return None,
        };
        let usage = Some(Usage::default().cut_off());
        Some(Self { kind, text, usage, by_agent, went_well: Some(false), ..self.clone() })
    }
}

/// All that has happened in the run, the oldest first.
pub fn timeline(journal: &Journal) -> Result<Vec<TimelineEntry>> {
    let is_driven = journal.is_driven();
    let entries = journal.entries()?;
    let mut state = journal.first_state(&entries)?;
    let mut timeline = Vec::new();
    // What is shown for the attempt that has begun, if its end never comes.
    let mut interrupted: Option<TimelineEntry> = None;
    for Entry { event, at, .. } in &entries {
        // Made before the event is applied, so that it belongs to the step that it ends.
        let entry = TimelineEntry::of(event, *at, &state);
        state.apply(event);
        if let Event::UsageReported { usage } = event {
            interrupted.iter_mut().for_each(|it| it.usage = Some(usage.cut_off()));
            continue;
        }
        if !can_happen_during_step(event) {
            let unended = interrupted.take().filter(|_| entry.usage.is_none());
            timeline.extend(unended.map(|it| TimelineEntry { at: *at, ..it }));
            interrupted = entry.if_interrupted(event);
        }
        timeline.push(entry);
    }
    if let Some((unended, last)) = interrupted.filter(|_| !is_driven).zip(entries.last()) {
        timeline.push(TimelineEntry { at: last.at, ..unended });
    }
    Ok(timeline)
}

/// Whether `event` can come between a step's start and its end. Any other is that end, or shows
/// that the step was interrupted.
fn can_happen_during_step(event: &Event) -> bool {
    matches!(
        event,
        Event::Activity { .. }
            | Event::Note { .. }
            | Event::Switched { .. }
            | Event::StopRequested { .. }
            | Event::HandEdit { .. }
            | Event::EditConflict(_)
    )
}

fn went_well(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Checked(checks) => checks.is_green(),
        Outcome::Reviewed(review) => review.approved,
        Outcome::PartlyReviewed(so_far) => so_far.review.approved,
        Outcome::Unusable { .. }
        | Outcome::OutOfTime
        | Outcome::OverBudget
        | Outcome::Failed { .. } => false,
        _ => true,
    }
}
