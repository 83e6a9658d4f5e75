//! What a step is given.

use accord_formats::delivery::{Limits, Role};
use serde::{Deserialize, Serialize};

use super::parts::{HandEdits, Instructions, Work};
use super::state::State;
use crate::types::{Decider, Start, Step};

/// All that a step needs to know of its run. With the repository, it is enough to do the step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepInput {
    /// The step to do.
    pub step: Step,
    /// The commit to start from.
    pub commit: String,
    /// The role of the agent to call, if the step has one.
    pub role: Option<Role>,
    /// What the step's agent may use.
    pub limits: Limits,
    /// The builder's round, from 1. It is 0 before the first.
    pub iteration: u32,
    /// How many rounds the builder gets.
    pub max_iterations: u32,
    /// What the run was started with.
    pub start: Start,
    /// What earlier steps have produced.
    pub work: Work,
    /// What people have told the run.
    pub instructions: Instructions,
    /// What people have changed in its files.
    pub hand_edits: HandEdits,
    /// Who last approved the code.
    pub approver: Option<Decider>,
}

impl StepInput {
    /// The round that the agent is told, from 1. Each return of the spec is one for the architect.
    pub fn round(&self) -> u32 {
        let returns = if self.step == Step::Spec { self.instructions.spec_returns } else { 0 };
        self.iteration.max(returns.saturating_add(1))
    }
}

impl State {
    /// The input of the step that is running, or is next.
    pub fn step_input(&self) -> StepInput {
        StepInput {
            step: self.progress.step,
            commit: self.commit.clone(),
            role: self.progress.step.role(),
            limits: self.budget.left_for_step(),
            iteration: self.progress.iteration,
            max_iterations: self.progress.max_iterations,
            start: self.start.clone(),
            work: self.work.clone(),
            instructions: self.instructions.clone(),
            hand_edits: self.hand_edits.clone(),
            approver: self.delivery.approver.clone(),
        }
    }
}
