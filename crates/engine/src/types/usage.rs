//! The cost, tokens and time that a run uses.

use std::fmt;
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
    /// Whether a call was cut off, so that it may have used more than this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
}

/// What a budget is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// US dollars.
    Dollars,
    /// Input and output tokens together.
    Tokens,
    /// Seconds of work.
    Seconds,
}

impl Unit {
    /// Whether `amounts` has more than nothing of this unit.
    pub(crate) fn is_in(self, amounts: Limits) -> bool {
        match self {
            Self::Dollars => amounts.cost_usd > Some(0.0),
            Self::Tokens => amounts.tokens > Some(0),
            Self::Seconds => amounts.seconds > Some(0),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Usage {
    /// The same usage, having taken `time`.
    pub fn with_duration(self, time: Duration) -> Self {
        Self { millis: u64::try_from(time.as_millis()).unwrap_or(u64::MAX), ..self }
    }

    /// The same usage, of a call that did not reach its end.
    pub fn cut_off(self) -> Self {
        Self { is_partial: true, ..self }
    }

    /// Each of `limits` that is reached, with words such as `$5.10 of $5.00`.
    pub(crate) fn reached(self, limits: Limits) -> impl Iterator<Item = (Unit, String)> {
        let cost = limits.cost_usd.zip(self.cost_usd).filter(|(limit, used)| used >= limit);
        let tokens = limits.tokens.zip(self.tokens).filter(|(limit, used)| used >= limit);
        let elapsed = self.millis / 1000;
        let seconds = limits.seconds.filter(|limit| elapsed >= *limit);
        let reached = [
            cost.map(|(limit, used)| (Unit::Dollars, format!("${used:.2} of ${limit:.2}"))),
            tokens.map(|(limit, used)| (Unit::Tokens, format!("{used} of {limit} tokens"))),
            seconds.map(|limit| (Unit::Seconds, format!("{elapsed} of {limit} s"))),
        ];
        reached.into_iter().flatten()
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
            is_partial: self.is_partial || other.is_partial,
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
    /// What one call of an agent has used.
    pub fn of_call(usage: Usage) -> Self {
        Self { usage, lacks_cost: usage.cost_usd.is_none() || usage.is_partial }
    }

    /// Counts one call of an agent.
    pub fn add_call(&mut self, usage: Usage) {
        self.usage = self.usage + usage;
        self.lacks_cost |= Self::of_call(usage).lacks_cost;
    }
}
