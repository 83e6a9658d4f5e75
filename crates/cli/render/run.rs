//! A run as text: its progress, and where it stopped.

use accord_run::engine::{Event, Spent, State, Status, Usage};
use accord_run::inspect::RunSnapshot;
use accord_run::{Journal, PullRequest, TimelineEntry, TimelineKind};
use owo_colors::OwoColorize;

use super::escape::{sanitize, sanitize_line};
use super::text::{count, next_step, status_line};
use super::waiting;

/// The line that names a new run and its worktree.
pub(crate) fn describe_start(journal: &Journal) -> String {
    let place = match journal.is_shared() {
        true => "on Temporal; it goes on if you leave with Ctrl-C".into(),
        false => format!("in {}", journal.worktree().display()),
    };
    status_line("Run", format_args!("{} {place}", journal.id)).trim_end().to_owned()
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

fn describe_usage(usage: Usage) -> String {
    let tokens = usage.tokens.map_or("tokens unknown".into(), |tokens| format!("{tokens} tokens"));
    format!("{tokens}, {}, {}", cost(Spent::of_call(usage)), seconds(usage.millis))
}

/// The lines for an event that has just happened. `state` is the state before it.
pub(crate) fn describe_event(event: &Event, state: &State) -> Vec<String> {
    describe_entry(
        &TimelineEntry::of(event, jiff::Timestamp::now(), state),
        Some(state.progress.max_iterations),
    )
}

/// The lines for one entry of a timeline. `rounds` is how many the builder may use.
pub(crate) fn describe_entry(entry: &TimelineEntry, rounds: Option<u32>) -> Vec<String> {
    if entry.kind == TimelineKind::Began {
        let round = match (entry.iteration, rounds) {
            (0, _) => String::new(),
            (round, Some(rounds)) => format!("[iteration {round}/{rounds}] "),
            (round, None) => format!("[iteration {round}] "),
        };
        return vec![format!("{round}{}", entry.text).bold().to_string()];
    }
    let lines = entry
        .text
        .lines()
        .map(sanitize)
        .chain(entry.usage.filter(|_| entry.by_agent).map(describe_usage));
    lines.map(|line| format!("  {line}")).collect()
}

/// Why the run has stopped, what a person can do next, and what it has cost.
pub(crate) fn describe_stop(snapshot: &RunSnapshot) -> String {
    let state = &snapshot.state;
    let run = &state.start.run;
    let mut text =
        state.reason().map(|reason| format!("{}\n", sanitize_line(&reason))).unwrap_or_default();
    text.extend(state.instructions.assumptions.iter().map(|rule| sanitize_line(rule) + "\n"));
    text += &waiting::describe_waiting_spec(state);
    text += &waiting::describe_context(&snapshot.journal, state);
    text += &describe_delivery(snapshot);
    text += &waiting::describe_choices(&snapshot.journal, state);
    match state.status() {
        _ if state.awaits_delivery() || (state.rejects_only_pr() && !state.delivery.is_applied) => {
            text += &next_step(format_args!("accord apply {run}"));
        }
        Status::Running => text += &next_step(format_args!("accord resume {run}")),
        _ => {}
    }
    let rounds = count(state.progress.iteration as usize, "iteration", "iterations");
    text + &format!(
        "{run}: {} after {rounds}, {}, {}",
        snapshot.status().bold(),
        cost(state.budget.spent()),
        seconds(state.budget.spent().usage.millis)
    )
}

/// What was delivered before the run was taken back, and what is not delivered.
fn describe_delivery(snapshot: &RunSnapshot) -> String {
    let delivery = &snapshot.state.delivery;
    let earlier = delivery.applied_to.iter().filter(|_| !delivery.is_applied);
    let mut lines =
        Vec::from_iter(earlier.map(|branch| format!("An earlier result was applied to {branch}.")));
    let edits = snapshot.edits_left_out().join(", ");
    if !edits.is_empty() {
        lines.push(format!("Edited after the approval, and so not delivered: {edits}"));
    }
    lines.iter().map(|line| sanitize_line(line) + "\n").collect()
}

/// The pull request that a run wants to open, for a person to approve.
pub(crate) fn describe_pull_request(request: &PullRequest) -> String {
    let base = request.base.as_deref().unwrap_or("the default branch");
    let body: String = request.body.lines().map(|line| format!("  {}\n", sanitize(line))).collect();
    let place = request.repository.as_ref().map(|name| format!(" of {name}")).unwrap_or_default();
    status_line(
        "To push",
        format_args!("{} to {}, for {base}{place}", request.head, request.remote),
    ) + &status_line("Title", &request.title)
        + &format!("\n{body}\n")
}
