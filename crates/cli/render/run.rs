//! A run's progress, and where it stopped.

use accord_run::engine::{Event, Spent, State, Status, Usage};
use accord_run::{TimelineEntry, TimelineKind};
use owo_colors::OwoColorize;

use super::{count, done, next, safe, waiting};

pub(crate) fn opening(state: &State) -> String {
    done("Run", format_args!("{} in {}", state.start.run, state.start.worktree.display()))
        .trim_end()
        .to_owned()
}

pub(crate) fn seconds(millis: u64) -> String {
    format!("{:.1} s", millis as f64 / 1000.0)
}

pub(crate) fn cost(spent: Spent) -> String {
    match spent.usage.cost_usd {
        None => "cost unknown".into(),
        Some(cost) if spent.lacks_cost => format!("at least ${cost:.2}"),
        Some(cost) => format!("${cost:.2}"),
    }
}

fn used(usage: Usage) -> String {
    let tokens = usage.tokens.map_or("tokens unknown".into(), |tokens| format!("{tokens} tokens"));
    format!("{tokens}, {}, {}", cost(Spent { usage, lacks_cost: false }), seconds(usage.millis))
}

/// The lines that tell of `event`, which has led to `state`.
pub(crate) fn event(event: &Event, state: &State) -> Vec<String> {
    moment(&TimelineEntry::of(event, jiff::Timestamp::now(), state), Some(state.max_iterations))
}

/// `rounds` is how many the builder has.
pub(crate) fn moment(moment: &TimelineEntry, rounds: Option<u32>) -> Vec<String> {
    if moment.kind == TimelineKind::Began {
        let round = match (moment.iteration, rounds) {
            (0, _) => String::new(),
            (round, Some(rounds)) => format!("[iteration {round}/{rounds}] "),
            (round, None) => format!("[iteration {round}] "),
        };
        return vec![format!("{round}{}", moment.text).bold().to_string()];
    }
    let lines =
        moment.text.lines().map(safe).chain(moment.usage.filter(|_| moment.by_agent).map(used));
    lines.map(|line| format!("  {line}")).collect()
}

/// `status` is the word for where it stands.
pub(crate) fn conclusion(state: &State, status: &str) -> String {
    let run = &state.start.run;
    let mut text = state
        .reason()
        .map(|reason| format!("{}\n", safe(accord_formats::one_line(&reason))))
        .unwrap_or_default();
    text += &(super::questions::assumed(state) + &super::questions::of_spec(state));
    text += &(waiting::evidence(state) + &waiting::choices(state));
    match state.status() {
        _ if state.awaits_delivery() => text += &next(format_args!("accord apply {run}")),
        Status::Running => text += &next(format_args!("accord resume {run}")),
        _ => {}
    }
    let rounds = count(state.iteration as usize, "iteration", "iterations");
    text + &format!(
        "{run}: {} after {rounds}, {}, {}",
        status.bold(),
        cost(state.spent),
        seconds(state.spent.usage.millis)
    )
}
