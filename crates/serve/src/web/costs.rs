//! What a run's agents cost. What a back end does not report is unknown, never $0.

use std::collections::BTreeMap;

use accord_run::TimelineEntry;
use accord_run::engine::Spent;
use serde_json::{Value, json};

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

/// One entry for each round in which an agent was called. Round 0 is all before the builder.
pub(super) fn by_iteration(moments: &[TimelineEntry]) -> Vec<Value> {
    let mut rounds = BTreeMap::<u32, Spent>::new();
    for moment in moments.iter().filter(|moment| moment.by_agent) {
        rounds.entry(moment.iteration).or_default().add_call(moment.usage.unwrap_or_default());
    }
    let entry = |(iteration, spent): (u32, Spent)| {
        json!({
            "iteration": iteration,
            "cost_usd": spent.usage.cost_usd,
            "cost_is_partial": spent.lacks_cost,
            "cost": in_words(spent),
            "tokens": spent.usage.tokens,
        })
    };
    rounds.into_iter().map(entry).collect()
}
