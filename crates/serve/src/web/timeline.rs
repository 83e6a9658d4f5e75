//! A run's timeline as the page lists it: a step and all that it did are one item.

use accord_run::engine::{Spent, Step};
use accord_run::{TimelineEntry, TimelineKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::costs;

const MAX_ACTIVITY: usize = 100;

/// A step, a decision or a notice.
#[derive(Serialize, JsonSchema)]
pub(super) struct TimelineItem {
    #[serde(flatten)]
    entry: TimelineEntry,
    /// The last things that its agent read, edited or ran.
    activity: Vec<String>,
    /// What came of the step.
    result: Option<String>,
    /// Null unless it is a step that has finished.
    went_well: Option<bool>,
    cost: Option<String>,
    /// Whether `redo` can go back to it.
    can_redo: bool,
}

/// Groups `entries` into items. `redoable` are the steps that the run can go back to.
pub(super) fn items(entries: &[TimelineEntry], redoable: &[Step]) -> Vec<TimelineItem> {
    let mut items: Vec<TimelineItem> = Vec::new();
    for entry in entries {
        let step = items.iter_mut().rfind(|item| item.entry.kind == TimelineKind::Began);
        match (entry.kind, step) {
            (TimelineKind::Activity, Some(step)) => {
                step.activity.drain(..(step.activity.len() + 1).saturating_sub(MAX_ACTIVITY));
                step.activity.push(entry.text.clone());
            }
            (TimelineKind::Finished, Some(step)) => {
                let spent = Spent::of_call(entry.usage.unwrap_or_default());
                step.cost = entry.by_agent.then(|| costs::in_words(spent));
                step.result = Some(entry.text.clone());
                step.went_well = entry.went_well;
                step.entry.usage = entry.usage;
            }
            _ => items.push(TimelineItem {
                entry: entry.clone(),
                activity: Vec::new(),
                result: None,
                went_well: None,
                cost: None,
                can_redo: false,
            }),
        }
    }
    // A redo goes back to where its step last began.
    for step in redoable {
        let began =
            |it: &&mut TimelineItem| it.entry.kind == TimelineKind::Began && it.entry.step == *step;
        if let Some(item) = items.iter_mut().rfind(began) {
            item.can_redo = true;
        }
    }
    items
}
