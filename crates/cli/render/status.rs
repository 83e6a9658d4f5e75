//! How a spec, a task, a review item or an agent's question stands, as rows of a list.

use std::collections::HashMap;

use accord_formats::expectations::WishStatus;
use accord_formats::{Slug, shortened};
use accord_gate::{Coverage, ReportData, ReviewItemStatus, SpecReport, TaskReport, WishVerdict};
use accord_project::agents::questions::Question;
use owo_colors::OwoColorize;

use super::approval::{section, state};
use super::safe;

fn bar(done: usize, total: usize) -> String {
    const WIDTH: usize = 10;
    let filled = (done * WIDTH).checked_div(total).unwrap_or(0);
    format!("{}{} {done}/{total}", "█".repeat(filled).green(), "░".repeat(WIDTH - filled).dimmed())
}

pub(crate) fn spec_rows(report: &ReportData) -> Vec<Vec<String>> {
    let mut rows = HashMap::<&Slug, Vec<&Coverage>>::new();
    report.acceptance_coverage.iter().for_each(|row| rows.entry(&row.spec).or_default().push(row));
    let of = |spec: &SpecReport| spec_row(spec, rows.get(&spec.spec).map_or(&[], Vec::as_slice));
    report.specs.iter().map(of).collect()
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
        superseded.map(|(id, successor)| safe(format_args!("{id} superseded by {successor}"))),
    );
    let progress = if spec.malformed { "has errors".red().to_string() } else { parts.join("; ") };
    vec![
        safe(&spec.spec),
        spec.task.as_ref().map(safe).unwrap_or_default(),
        state(spec.state),
        bar(spec.covered, spec.criteria),
        progress,
    ]
}

pub(crate) fn task_row(task: &TaskReport) -> Vec<String> {
    let having = |status| {
        task.wishes.iter().filter(move |wish| wish.status == status).map(|wish| wish.id.as_str())
    };
    let wanted = task.wishes.len()
        - having(WishStatus::Deleted).count()
        - having(WishStatus::NotApplicable).count();
    let listed = |ids: Vec<&str>| safe(shortened(&ids.join(", "), 60));
    let state = match task.verdict {
        _ if !task.focus.is_empty() => format!(
            "{}: {}",
            task.verdict.red(),
            listed(task.focus.iter().map(|id| id.as_str()).collect())
        ),
        WishVerdict::Blocked | WishVerdict::Malformed => task.verdict.red().to_string(),
        _ if task.refused => "has errors".red().to_string(),
        _ if task.is_open() => {
            format!("pending: {}", listed(having(WishStatus::Pending).collect()))
        }
        verdict => verdict.green().to_string(),
    };
    let title = safe(shortened(task.title.as_deref().unwrap_or_default(), 40));
    let progress =
        if wanted == 0 { "no wishes".into() } else { bar(having(WishStatus::Met).count(), wanted) };
    vec![safe(&task.task), title, progress, state]
}

pub(crate) fn rules(report: &ReportData) -> String {
    let of = |spec: &SpecReport| section(&format!("Binding rules of {}", spec.spec), &spec.rules);
    report.specs.iter().map(of).collect()
}

pub(crate) fn review_row(item: &ReviewItemStatus, limit: usize) -> Vec<String> {
    let label = if item.resolved { "resolved".into() } else { item.label() };
    let place = format!("{}:{}", item.path, item.line);
    vec![safe(&item.id), safe(place), label, safe(shortened(&item.text, limit))]
}

pub(crate) fn questions(open: &[Question]) -> String {
    let mut text = String::new();
    for Question { id, text: asked, reading, options, .. } in open {
        text += &format!("  {id}  {}\n", safe(asked));
        text.extend(
            (!reading.is_empty()).then(|| format!("     Its reading: {}\n", safe(reading))),
        );
        text.extend(options.iter().map(|option| format!("     - {}\n", safe(option))));
        text += &format!("     To answer: accord agents answer {id} TEXT\n");
    }
    if text.is_empty() { text } else { format!("{}\n{text}\n", "Questions from agents".bold()) }
}
