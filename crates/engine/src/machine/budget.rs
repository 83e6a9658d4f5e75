//! What a run has used, and what it may still use.

use accord_formats::delivery::{self, Limits};
use serde::{Deserialize, Serialize};

use crate::types::{Spent, Unit, Usage};

/// A run's usage and its limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    /// What the attempts that are over have used.
    counted: Spent,
    /// What the attempt that has not finished has reported so far.
    unfinished: Option<Usage>,
    /// What the step used that has made the run wait for more budget.
    pub(super) overrun: Option<Usage>,
    run_limits: Limits,
    step_limits: Limits,
}

impl Budget {
    pub(crate) fn new(limits: &delivery::Budget) -> Self {
        Self {
            counted: Spent::default(),
            unfinished: None,
            overrun: None,
            run_limits: limits.run,
            step_limits: limits.step,
        }
    }

    /// All that the run has used, including an attempt that is running or has crashed.
    pub fn spent(&self) -> Spent {
        let with = |usage| Spent { usage: self.counted.usage + usage, lacks_cost: true };
        self.unfinished.map_or(self.counted, with)
    }

    /// Opens an attempt. Until an agent's ends, the sum is a lower bound. One that is still open
    /// will never finish, and counts with what it has reported.
    pub(crate) fn begin_attempt(&mut self, by_agent: bool) {
        self.counted = self.spent();
        self.unfinished = by_agent.then(Usage::default);
        self.overrun = None;
    }

    pub(crate) fn report(&mut self, usage: Usage) {
        self.unfinished = Some(usage);
    }

    /// Counts a finished attempt. `usage` takes the place of its earlier reports.
    pub(crate) fn finish_attempt(&mut self, usage: Usage, by_agent: bool) {
        self.unfinished = None;
        if by_agent {
            self.counted.add_call(usage);
        } else {
            self.counted.usage = self.counted.usage + usage;
        }
    }

    /// The run's limit that is reached, in words.
    pub(crate) fn run_limit_reached(&self) -> Option<String> {
        self.spent().usage.reached(self.run_limits).next().map(|(_, words)| words)
    }

    /// The limit for one step that `usage` reaches, in words.
    pub(crate) fn step_limit_reached(&self, usage: Usage) -> Option<String> {
        usage.reached(self.step_limits).next().map(|(_, words)| words)
    }

    /// A limit that is reached and that `more` would not raise, with its words.
    pub(crate) fn not_raised_by(&self, more: Limits) -> Option<(Unit, String)> {
        let of_step = self.overrun.into_iter().flat_map(|usage| usage.reached(self.step_limits));
        let mut reached = self.spent().usage.reached(self.run_limits).chain(of_step);
        reached.find(|(unit, _)| more != Limits::default() && !unit.is_in(more))
    }

    /// What the next step may use: a step's limits, or less if the run has less left.
    pub(crate) fn left_for_step(&self) -> Limits {
        let used = self.spent().usage;
        let run = self.run_limits;
        let cost = run.cost_usd.map(|limit| limit - used.cost_usd.unwrap_or_default());
        let tokens = run.tokens.map(|limit| limit.saturating_sub(used.tokens.unwrap_or_default()));
        let seconds = run.seconds.map(|limit| limit.saturating_sub(used.millis / 1000).max(1));
        Limits {
            cost_usd: cost.into_iter().chain(self.step_limits.cost_usd).reduce(f64::min),
            tokens: tokens.into_iter().chain(self.step_limits.tokens).min(),
            seconds: seconds.into_iter().chain(self.step_limits.seconds).min(),
        }
    }

    /// Gives the run `more` on top of what it has used, and each step `more` on top of its limit.
    /// If `more` names no limit, the `initial` budget is granted again.
    pub(crate) fn raise(&mut self, more: Limits, initial: &delivery::Budget) {
        let more_or = |initial| if more == Limits::default() { initial } else { more };
        self.run_limits = raised(self.run_limits, self.spent().usage, more_or(initial.run));
        self.step_limits = raised(self.step_limits, Usage::default(), more_or(initial.step));
        self.overrun = None;
    }
}

fn raised(limits: Limits, used: Usage, more: Limits) -> Limits {
    let count = |limit: Option<u64>, used: u64, more: Option<u64>| {
        limit.map(|limit| more.map_or(limit, |more| limit.max(used).saturating_add(more)))
    };
    let cost = used.cost_usd.unwrap_or_default();
    Limits {
        cost_usd: (limits.cost_usd)
            .map(|limit| more.cost_usd.map_or(limit, |more| limit.max(cost) + more)),
        tokens: count(limits.tokens, used.tokens.unwrap_or_default(), more.tokens),
        seconds: count(limits.seconds, used.millis / 1000, more.seconds),
    }
}
