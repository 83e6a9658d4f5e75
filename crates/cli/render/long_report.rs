//! Many findings, grouped by spec and cut to what a person will read.

use std::collections::HashMap;

use accord_gate::{FileKind, Finding, Report};
use owo_colors::OwoColorize;

use super::escape::sanitize;
use super::finding::describe_findings;
use super::text::count;

/// A report with no more findings than this is shown whole.
const MAX_WHOLE: usize = 8;
/// How many groups show findings, how many each shows, and how many more get a line.
const MAX_OPEN_GROUPS: usize = 4;
const MAX_IN_GROUP: usize = 2;
const MAX_CLOSED_GROUPS: usize = 10;

/// A finding, with the one that only follows from it.
type Cause<'a> = &'a [Finding];

/// The report's findings. If there are many, `how_to_see_all` ends the list.
pub(super) fn describe(report: &Report, how_to_see_all: &str) -> String {
    let causes = Vec::from_iter(report.findings.chunk_by(|_, next| next.follows));
    if causes.len() <= MAX_WHOLE {
        return describe_findings(&report.findings);
    }
    let groups = by_spec(report, &causes);
    let mut text = String::new();
    let mut hidden = causes.len();
    for (index, (name, causes)) in
        groups.iter().enumerate().take(MAX_OPEN_GROUPS + MAX_CLOSED_GROUPS)
    {
        let kinds = by_code(causes);
        let tally = kinds.iter().map(|(first, number)| format!("{number} {}", first[0].code));
        text += &format!("{}: {}\n", sanitize(name).bold(), Vec::from_iter(tally).join(", "));
        for (first, _) in kinds.iter().take(if index < MAX_OPEN_GROUPS { MAX_IN_GROUP } else { 0 })
        {
            text += &describe_findings(*first);
            hidden -= 1;
        }
    }
    match hidden {
        0 => text,
        _ => format!(
            "{text}{} not shown; {how_to_see_all}.\n",
            count(hidden, "finding is", "findings are")
        ),
    }
}

/// The findings of each spec with those of its task, and of each other file. The gravest stay first.
fn by_spec<'a>(report: &'a Report, causes: &[Cause<'a>]) -> Vec<(&'a str, Vec<Cause<'a>>)> {
    let mut groups: Vec<(&str, Vec<Cause<'_>>)> = Vec::new();
    let mut places = HashMap::new();
    let of_task = HashMap::<_, _>::from_iter(
        report.specs.iter().filter_map(|it| Some((it.task.as_ref()?.as_str(), it.spec.as_str()))),
    );
    for &cause in causes {
        let path = &cause[0].place.path;
        let name = match report.layout.kind_of(path) {
            FileKind::Spec => path.stem(),
            FileKind::Task(task, _) => {
                of_task.get(task.name.as_str()).copied().unwrap_or(path.as_str())
            }
            FileKind::Plan | FileKind::Other => path.as_str(),
        };
        let place = *places.entry(name).or_insert(groups.len());
        if place == groups.len() {
            groups.push((name, Vec::new()));
        }
        groups[place].1.push(cause);
    }
    groups
}

/// The first finding of each code, and how many have that code.
fn by_code<'a>(causes: &[Cause<'a>]) -> Vec<(Cause<'a>, usize)> {
    let mut kinds: Vec<(Cause<'_>, usize)> = Vec::new();
    for &cause in causes {
        match kinds.iter_mut().find(|(first, _)| first[0].code == cause[0].code) {
            Some((_, number)) => *number += 1,
            None => kinds.push((cause, 1)),
        }
    }
    kinds
}
