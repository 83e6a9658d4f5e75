//! The state of a run.

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::parts::{Checkpoints, Delivery, HandEdits, Instructions, Progress, Work};
use crate::types::{Start, Step};

/// How often in a row a step is tried before a person must look.
pub(super) const MAX_TRIES: u32 = 3;

/// What a run's events add up to. Only [`State::apply`] should change it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// What the run was started with.
    pub start: Start,
    /// The commit that has all the work so far. The next step starts from it.
    pub commit: String,
    /// Where the run is in the loop.
    pub progress: Progress,
    /// What the steps have produced.
    pub work: Work,
    /// What people have told the run.
    pub instructions: Instructions,
    /// What people have changed in its files.
    pub hand_edits: HandEdits,
    /// What it has used and may use.
    pub budget: Budget,
    /// How its result reaches the user.
    pub delivery: Delivery,
    pub(crate) checkpoints: Checkpoints,
}

impl State {
    /// The state of a run in which nothing has happened yet.
    pub fn new(start: Start) -> Self {
        let settings = &start.settings;
        Self {
            commit: start.base.clone(),
            progress: Progress {
                step: Step::Open,
                is_started: false,
                wait: None,
                end: None,
                iteration: 0,
                max_iterations: settings.agent.max_iterations.get(),
                is_paused: false,
                is_stopping: false,
                retries: 0,
                errors: 0,
            },
            work: Work::default(),
            instructions: Instructions::default(),
            hand_edits: HandEdits::default(),
            budget: Budget::new(&settings.budget),
            delivery: Delivery { opens_pr: settings.opens_pr, ..Delivery::default() },
            checkpoints: Checkpoints::default(),
            start,
        }
    }

    /// Makes `step` the next one, whatever the run waited for and even if it had ended.
    pub(super) fn go_to(&mut self, step: Step) {
        self.progress.step = step;
        self.progress.is_started = false;
        self.progress.wait = None;
        self.progress.end = None;
        self.work.partial_review = None;
        if step != Step::Publish {
            self.delivery.is_applied = false;
            self.delivery.is_final = false;
        }
    }

    /// Starts the builder's next round. If a person asks for one past the limit, the limit rises.
    pub(super) fn next_round(&mut self) {
        let progress = &mut self.progress;
        progress.iteration = progress.iteration.saturating_add(1);
        progress.max_iterations = progress.max_iterations.max(progress.iteration);
        self.go_to(Step::Build);
    }

    /// The steps that have started and can be done again, in the loop's order.
    pub fn redoable(&self) -> Vec<Step> {
        let has_started = |step: &Step| self.checkpoints.list.iter().any(|it| it.step == *step);
        Step::REDOABLE.into_iter().filter(has_started).collect()
    }
}
