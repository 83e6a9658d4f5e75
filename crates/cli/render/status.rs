//! The rows of `status` and other lists: specs, tasks, review items and agents' questions.

use std::collections::HashMap;

use accord_formats::expectations::WishStatus;
use accord_formats::{Slug, shortened};
use accord_gate::{Coverage, ReviewAnswer, ReviewItemStatus, SpecReport, TaskReport, WishVerdict};
use accord_project::agents::questions::Question;
use accord_project::inspect::promises::{Link, Promise};
use accord_project::inspect::task::{TaskProgress, TaskState};
use owo_colors::OwoColorize;

use super::escape::sanitize;
use super::spec::colored_state;
use super::text::section;

fn progress_bar(done: usize, total: usize) -> String {
    const WIDTH: usize = 10;
    let filled = (done * WIDTH).checked_div(total).unwrap_or(0);
    format!("{}{} {done}/{total}", "█".repeat(filled).green(), "░".repeat(WIDTH - filled).dimmed())
}

/// A row for each spec: its name, task, state, progress and what is open.
pub(crate) fn spec_rows(specs: &[SpecReport], criteria: &[Coverage]) -> Vec<Vec<String>> {
    let mut rows = HashMap::<&Slug, Vec<&Coverage>>::new();
    criteria.iter().for_each(|row| rows.entry(&row.spec).or_default().push(row));
    let row = |spec: &SpecReport| spec_row(spec, rows.get(&spec.spec).map_or(&[], Vec::as_slice));
    specs.iter().map(row).collect()
}

fn spec_row(spec: &SpecReport, rows: &[&Coverage]) -> Vec<String> {
    let open = |has_landed: bool, width| {
        let open = rows.iter().filter(|row| row.is_open() && row.landed == has_landed);
        let ids: Vec<String> = open.map(|row| row.id.to_string()).collect();
        (!ids.is_empty()).then(|| shortened(&ids.join(", "), width))
    };
    let mut parts =
        Vec::from_iter(open(true, 47).map(|ids| format!("{} {ids}", "landed, but fails:".red())));
    parts.extend(match spec.phase {
        Some(phase) => open(false, 47).map(|ids| format!("{phase} is next; open: {ids}")),
        None => open(false, 63).map(|ids| format!("open: {ids}")),
    });
    parts.extend(spec.stale.then(|| "stale".red().to_string()));
    if parts.is_empty() && spec.criteria > 0 {
        parts.push(if spec.landed { "landed" } else { "covered" }.green().to_string());
    }
    let superseded = rows.iter().filter_map(|row| Some((row.id, row.superseded_by.as_ref()?)));
    parts.extend(
        superseded.map(|(id, successor)| sanitize(format_args!("{id} superseded by {successor}"))),
    );
    let progress = if spec.malformed { "has errors".red().to_string() } else { parts.join("; ") };
    vec![
        sanitize(&spec.spec),
        spec.task.as_ref().map(sanitize).unwrap_or_default(),
        colored_state(spec.state, spec.returned),
        progress_bar(spec.covered, spec.criteria),
        progress,
    ]
}

/// A task with its title, progress and verdict.
pub(crate) fn task_row(task: &TaskReport) -> Vec<String> {
    let progress = TaskProgress::from(task);
    let list = |ids: Vec<&str>| sanitize(shortened(&ids.join(", "), 60));
    let state = match progress.state {
        _ if !task.focus.is_empty() => {
            let focus = task.focus.iter().map(|id| id.as_str());
            format!("{}: {}", task.verdict.red(), list(focus.collect()))
        }
        TaskState::Blocked if task.verdict != WishVerdict::Blocked => {
            if task.refused { "has errors" } else { "its spec is unfinished" }.red().to_string()
        }
        TaskState::NotStarted => "not started".into(),
        TaskState::Pending if progress.wanted == 0 => "pending".into(),
        TaskState::Blocked | TaskState::Malformed => task.verdict.red().to_string(),
        TaskState::Pending => {
            let pending = task.wishes.iter().filter(|wish| wish.status == WishStatus::Pending);
            format!("pending: {}", list(pending.map(|wish| wish.id.as_str()).collect()))
        }
        TaskState::Pass | TaskState::ConditionalPass => task.verdict.green().to_string(),
    };
    let title = sanitize(shortened(task.title.as_deref().unwrap_or_default(), 40));
    let bar = match progress.wanted {
        0 => "no wishes".into(),
        wanted => progress_bar(progress.met, wanted),
    };
    vec![sanitize(&task.task), title, bar, state]
}

/// The rules that each spec's approvals have set.
pub(crate) fn describe_rules(specs: &[SpecReport]) -> String {
    let rules =
        |spec: &SpecReport| section(&format!("Binding rules of {}", spec.spec), &spec.rules);
    specs.iter().map(rules).collect()
}

/// A review item, with its text cut to `limit` characters.
pub(crate) fn review_row(item: &ReviewItemStatus, limit: usize) -> Vec<String> {
    let label = if item.resolved { "resolved".into() } else { item.label() };
    let place = format!("{}:{}", item.path, item.line);
    vec![sanitize(&item.id), sanitize(place), label, sanitize(shortened(&item.text, limit))]
}

/// The open questions that agents asked outside a run.
pub(crate) fn describe_questions(open: &[Question]) -> String {
    let mut text = String::new();
    for Question { id, text: asked, reading, options, .. } in open {
        text += &format!("  {id}  {}\n", sanitize(asked));
        text.extend(
            (!reading.is_empty()).then(|| format!("     Its reading: {}\n", sanitize(reading))),
        );
        text.extend(options.iter().map(|option| format!("     - {}\n", sanitize(option))));
        text += &format!("     To answer: accord agents answer {id} TEXT\n");
    }
    if text.is_empty() { text } else { format!("{}\n{text}\n", "Questions from agents".bold()) }
}

/// Each remark that is dealt with, and below it the answer and the commit that has it.
pub(crate) fn describe_settled(items: &[ReviewItemStatus]) -> String {
    let mut text = String::new();
    for item in items {
        text += &format!(
            "  {}\n",
            sanitize(format_args!("{}  {}:{}  {}", item.id, item.path, item.line, item.text))
        );
        text += &format!("    {}\n", sanitize(describe_answer(item)).green());
    }
    if text.is_empty() { text } else { format!("{}\n{text}\n", "Settled remarks".bold()) }
}

/// Who answered `item` and in which commit, or else why it needs no answer.
pub(crate) fn describe_answer(item: &ReviewItemStatus) -> String {
    match &item.answer {
        Some(ReviewAnswer { who, text, commit: Some(commit), .. }) => {
            format!("{who}, in {commit:.10}: {text}")
        }
        Some(ReviewAnswer { who, text, commit: None, .. }) => {
            format!("{who}, not committed yet: {text}")
        }
        None if item.is_open() => format!("open: {}", item.label()),
        None => format!("noted as a {}", item.class),
    }
}

/// The criteria that hold today, by spec, each with its evidence.
pub(crate) fn describe_promises(promises: &[Promise]) -> String {
    let mut text = String::new();
    for Promise { spec, id, requirement, evidence, covered, link } in promises {
        let fails = if *covered { String::new() } else { format!(" {}", "(fails)".red()) };
        text += &format!("  {}{fails}\n", sanitize(format_args!("{spec}/{id}  {requirement}")));
        let evidence = Vec::from_iter(evidence.iter().map(ToString::to_string)).join(", ");
        let why = match link {
            Some(Link::Listed) => " (its spec lists the file)",
            Some(Link::Called) => " (it calls code in the file)",
            Some(Link::Committed) => " (its spec and the file share a commit)",
            Some(Link::Cited) | None => "",
        };
        text += &format!("    {}\n", sanitize(evidence + why).dimmed());
    }
    if text.is_empty() { text } else { format!("{}\n{text}\n", "What holds today".bold()) }
}
