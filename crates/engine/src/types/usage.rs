//! The cost, tokens and time that a run uses.

use std::ops::Add;
use std::time::Duration;

use accord_formats::delivery::Limits;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a step used. What a back end does not report is unknown, not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    /// Input and output tokens together.
    pub tokens: Option<u64>,
    /// The cost in US dollars.
    pub cost_usd: Option<f64>,
    /// How long it took.
    pub millis: u64,
    /// Whether an agent read from the web, which makes a push need approval.
    pub read_web: bool,
}

impl Usage {
    /// The same usage, having taken `time`.
    pub fn with_duration(self, time: Duration) -> Self {
        Self { millis: u64::try_from(time.as_millis()).unwrap_or(u64::MAX), ..self }
    }

    /// The first of `limits` that is reached, in words such as `$5.10 of $5.00`.
    pub(crate) fn reached(self, limits: Limits) -> Option<String> {
        let cost = limits.cost_usd.zip(self.cost_usd).filter(|(limit, used)| used >= limit);
        let tokens = limits.tokens.zip(self.tokens).filter(|(limit, used)| used >= limit);
        let elapsed = self.millis / 1000;
        let seconds = limits.seconds.filter(|limit| elapsed >= *limit);
        (cost.map(|(limit, used)| format!("${used:.2} of ${limit:.2}")))
            .or(tokens.map(|(limit, used)| format!("{used} of {limit} tokens")))
            .or(seconds.map(|limit| format!("{elapsed} of {limit} s")))
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.into_iter().chain(other.tokens).reduce(u64::saturating_add),
            cost_usd: self.cost_usd.into_iter().chain(other.cost_usd).reduce(f64::add),
            millis: self.millis.saturating_add(other.millis),
            read_web: self.read_web || other.read_web,
        }
    }
}

/// The sum of what several steps used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    /// The sum of all that was reported.
    pub usage: Usage,
    /// Whether some call's cost is unknown or incomplete, so that the sum is a lower bound.
    pub lacks_cost: bool,
}

impl Spent {
    /// Counts one call of an agent.
    pub fn add_call(&mut self, usage: Usage) {
        self.usage = self.usage + usage;
        self.lacks_cost |= usage.cost_usd.is_none();
    }
}
