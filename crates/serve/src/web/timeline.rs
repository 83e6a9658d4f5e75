//! A run's moments as the page lists them: a step, with all that it did, is one item.

use accord_run::engine::{Spent, Step};
use accord_run::{TimelineEntry, TimelineKind};
use serde::Serialize;

use super::costs;

const MAX_ACTIVITY: usize = 100;

#[derive(Serialize)]
pub(super) struct Item {
    #[serde(flatten)]
    moment: TimelineEntry,
    /// The last things that its agent read, edited or ran.
    activity: Vec<String>,
    result: Option<String>,
    /// `None` unless it is a step that has finished.
    went_well: Option<bool>,
    cost: Option<String>,
    can_redo: bool,
}

pub(super) fn items(moments: &[TimelineEntry], redoable: &[Step]) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    for moment in moments {
        let step = items.iter_mut().rfind(|item| item.moment.kind == TimelineKind::Began);
        match (moment.kind, step) {
            (TimelineKind::Activity, Some(step)) => {
                step.activity.drain(..(step.activity.len() + 1).saturating_sub(MAX_ACTIVITY));
                step.activity.push(moment.text.clone());
            }
            (TimelineKind::Finished, Some(step)) => {
                let spent = Spent { usage: moment.usage.unwrap_or_default(), lacks_cost: false };
                step.cost = moment.by_agent.then(|| costs::in_words(spent));
                step.result = Some(moment.text.clone());
                step.went_well = moment.went_well;
                step.moment.usage = moment.usage;
            }
            _ => items.push(Item {
                moment: moment.clone(),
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
            |it: &&mut Item| it.moment.kind == TimelineKind::Began && it.moment.step == *step;
        if let Some(item) = items.iter_mut().rfind(began) {
            item.can_redo = true;
        }
    }
    items
}
