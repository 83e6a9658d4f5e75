//! How a spec, a task, a review item or an agent's question stands, as rows of a list.

use accord_formats::expectations::WishStatus;
use accord_formats::shortened;
use accord_gate::{Report, SpecReport, Standing, TaskReport, WishVerdict};
use accord_project::agents::questions::Question;
use owo_colors::OwoColorize;

use super::approval::{section, state};
use super::safe;

fn bar(done: usize, total: usize) -> String {
    const WIDTH: usize = 10;
    let filled = (done * WIDTH).checked_div(total).unwrap_or(0);
    format!("{}{} {done}/{total}", "█".repeat(filled).green(), "░".repeat(WIDTH - filled).dimmed())
}

pub(crate) fn spec_row(spec: &SpecReport, report: &Report) -> Vec<String> {
    let open =
        report.acceptance_coverage.iter().filter(|row| row.spec == spec.spec && !row.covered);
    let open: Vec<String> = open.map(|row| row.id.to_string()).collect();
    let progress = match spec.phase {
        _ if spec.malformed => "has errors".red().to_string(),
        _ if open.is_empty() => "covered".green().to_string(),
        Some(phase) => format!("{phase} is next; open: {}", shortened(&open.join(", "), 47)),
        None => format!("open: {}", shortened(&open.join(", "), 63)),
    };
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

pub(crate) fn rules(report: &Report) -> String {
    let of = |spec: &SpecReport| section(&format!("Binding rules of {}", spec.spec), &spec.rules);
    report.specs.iter().map(of).collect()
}

pub(crate) fn review_row(item: &Standing, limit: usize) -> Vec<String> {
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
