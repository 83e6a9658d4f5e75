//! A run's progress, and where it stopped.

use accord_run::engine::{Event, Outcome, Spent, State, Status, Usage};
use owo_colors::OwoColorize;

use super::{count, done, next, safe};

pub(crate) fn opening(state: &State) -> String {
    done("Run", format_args!("{} in {}", state.start.run, state.start.worktree.display()))
        .trim_end()
        .to_owned()
}

fn seconds(millis: u64) -> String {
    format!("{:.1} s", millis as f64 / 1000.0)
}

fn cost(spent: Spent) -> String {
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
    let indented = |text: String| format!("  {}", safe(accord_formats::one_line(&text)));
    match event {
        Event::StepStarted { step } => {
            let name =
                step.role().map_or(step.to_string(), |role| role.to_string().replace('-', " "));
            let title: String = name
                .chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(name.chars().skip(1))
                .collect();
            let round = if state.iteration == 0 {
                String::new()
            } else {
                format!("[iteration {}/{}] ", state.iteration, state.max_iterations)
            };
            vec![format!("{round}{title}").bold().to_string()]
        }
        Event::Activity { text } => vec![indented(text.clone())],
        Event::StepFinished { step, outcome, usage, .. } => results(outcome)
            .into_iter()
            .chain(step.role().map(|_| used(*usage)))
            .map(indented)
            .collect(),
        Event::Decided { choice, comment, by } => {
            vec![indented(format!("{} ({by}) {comment}", choice.name()))]
        }
        Event::SpecDecided { ruling, who, comment } => vec![indented(format!(
            "spec {} by {who} {comment}",
            format!("{ruling:?}").to_lowercase()
        ))],
        Event::HandEdit { files, .. } if !files.is_empty() => {
            vec![indented(format!("kept your edits to {}", files.join(", ")))]
        }
        _ => Vec::new(),
    }
}

fn results(outcome: &Outcome) -> Vec<String> {
    match outcome {
        Outcome::Checked(checks) => {
            let results = checks.results.iter().map(|check| {
                format!(
                    "{} {} ({})",
                    if check.passed { "pass" } else { "FAIL" },
                    check.name,
                    seconds(check.millis)
                )
            });
            results.chain(checks.refusals.iter().cloned()).collect()
        }
        Outcome::Reviewed(review) => vec![format!(
            "{}: {}",
            if review.approved { "APPROVED" } else { "REQUEST_CHANGES" },
            review.reason
        )],
        Outcome::Unfit { problems } => vec![problems.clone()],
        Outcome::Published { url } => vec![url.clone()],
        _ => Vec::new(),
    }
}

pub(crate) fn conclusion(state: &State) -> String {
    let (run, status) = (&state.start.run, state.status());
    let mut text = state
        .reason()
        .map(|reason| format!("{}\n", safe(accord_formats::one_line(&reason))))
        .unwrap_or_default();
    text += &(super::questions::assumed(state) + &super::questions::of_spec(state));
    text.extend(state.choices().iter().map(|choice| next(state.command_for(choice))));
    match status {
        Status::Success if !state.is_applied && state.pr_url.is_none() => {
            text += &next(format_args!("accord apply {run}"))
        }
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
