//! What a run's agents cost. A cost that an agent does not report is unknown, never $0.

use std::collections::BTreeMap;

use accord_run::TimelineEntry;
use accord_run::engine::Spent;
use schemars::JsonSchema;
use serde::Serialize;

/// What the agents cost in one round.
#[derive(Serialize, JsonSchema)]
pub(super) struct RoundCost {
    /// 0 stands for all steps before the builder's first round.
    iteration: u32,
    cost_usd: Option<f64>,
    /// Whether some call reported no cost.
    cost_is_partial: bool,
    /// The cost in words.
    cost: String,
    tokens: Option<u64>,
}

pub(super) fn in_words(spent: Spent) -> String {
    let amount = |cost: f64| match cost {
        cost if cost > 0.0 && cost < 0.01 => format!("${cost:.4}"),
        cost => format!("${cost:.2}"),
    };
    match spent.usage.cost_usd {
        None => "unknown".into(),
        Some(cost) if spent.lacks_cost => format!("≥ {}", amount(cost)),
        Some(cost) => amount(cost),
    }
}

/// One entry for each round in which an agent was called.
pub(super) fn by_iteration(entries: &[TimelineEntry]) -> Vec<RoundCost> {
    let mut rounds = BTreeMap::<u32, Spent>::new();
    for entry in entries.iter().filter(|entry| entry.by_agent) {
        rounds.entry(entry.iteration).or_default().add_call(entry.usage.unwrap_or_default());
    }
    let round = |(iteration, spent): (u32, Spent)| RoundCost {
        iteration,
        cost_usd: spent.usage.cost_usd,
        cost_is_partial: spent.lacks_cost,
        cost: in_words(spent),
        tokens: spent.usage.tokens,
    };
    rounds.into_iter().map(round).collect()
}
