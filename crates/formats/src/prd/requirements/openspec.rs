//! OpenSpec: one criterion for each `Requirement: name`, with the scenarios below it.

use super::steps::steps;
use super::{Section, append, is_normative, line_of};
use crate::markdown::{Block, Kind, Markdown};
use crate::prd::{Asked, Story};
use crate::text::label_key;

#[derive(Clone, Copy, PartialEq)]
enum Delta {
    Added,
    Modified,
    Removed,
    Renamed,
}

pub(super) fn read(markdown: &Markdown, sections: &[Section]) -> Vec<Asked> {
    let (mut all, mut recognised) = (Vec::new(), false);
    for (index, section) in sections.iter().enumerate() {
        let delta = section.titles().find_map(delta);
        let Some(name) = labelled(section.title(), "requirement") else {
            if delta == Some(Delta::Removed) && self::delta(section.title()).is_some() {
                let items = section.blocks.iter().filter_map(Block::lead);
                let names =
                    items.filter_map(|lead| labelled(lead.text.trim_matches('`'), "requirement"));
                all.extend(names.map(|name| removal(section, name)));
            }
            continue;
        };
        let below = sections[index + 1..].iter();
        let below: Vec<&Section> =
            below.take_while(|next| next.path.len() > section.path.len()).collect();
        let mut text = String::new();
        section.blocks.iter().for_each(|block| append(&mut text, &line_of(markdown, block)));
        recognised |= delta.is_some()
            || is_normative(&text)
            || below.iter().any(|next| labelled(next.title(), "scenario").is_some());
        match delta {
            // A new name asks for no behaviour; a changed one is listed under MODIFIED as well.
            Some(Delta::Renamed) => {}
            Some(Delta::Removed) => all.push(removal(section, name)),
            _ => all.push(Asked {
                text: if text.is_empty() { name.to_owned() } else { text },
                origin: origin(
                    section,
                    name,
                    (delta == Some(Delta::Modified)).then_some("modified"),
                ),
                stories: below.iter().filter_map(|next| scenario(markdown, next)).collect(),
            }),
        }
    }
    let has_deltas = sections.iter().any(|section| delta(section.title()).is_some());
    if recognised || has_deltas { all } else { Vec::new() }
}

fn delta(title: &str) -> Option<Delta> {
    Some(match label_key(title).strip_suffix("requirements")? {
        "added" => Delta::Added,
        "modified" => Delta::Modified,
        "removed" => Delta::Removed,
        "renamed" => Delta::Renamed,
        _ => return None,
    })
}

/// What follows `label:` in a title.
fn labelled<'a>(title: &'a str, label: &str) -> Option<&'a str> {
    let (before, name) = title.split_once([':', '：'])?;
    (label_key(before) == label).then(|| name.trim())
}

fn capability<'a>(section: &Section<'a>) -> Option<&'a str> {
    section.file()?.strip_prefix("specs/")?.strip_suffix("/spec.md")
}

fn origin(section: &Section, name: &str, change: Option<&str>) -> String {
    let capability = capability(section).map(|path| format!("{path}: ")).unwrap_or_default();
    let change = change.map(|change| format!(" ({change})")).unwrap_or_default();
    format!("{capability}{name}{change}")
}

/// Taking behaviour out is work too. Its old wording and scenarios are what must not hold.
fn removal(section: &Section, name: &str) -> Asked {
    let place = capability(section).map(|path| format!(" from {path}")).unwrap_or_default();
    Asked {
        text: format!("“{name}” is removed{place}."),
        origin: origin(section, name, Some("removed")),
        stories: Vec::new(),
    }
}

fn scenario(markdown: &Markdown, section: &Section) -> Option<Story> {
    let mut found = Vec::new();
    section.blocks.iter().for_each(|block| add_steps(markdown, block, &mut found));
    let title = labelled(section.title(), "scenario").unwrap_or(section.title());
    let title = (!title.is_empty()).then(|| title.to_owned());
    (!found.is_empty()).then_some(Story { title, steps: found })
}

fn add_steps(markdown: &Markdown, block: &Block, found: &mut Vec<String>) {
    if block.is_gherkin_fence() {
        let lines = markdown.lines(&block.span);
        return found.extend(lines.flat_map(|(_, line)| steps(&crate::one_line(line))));
    }
    if matches!(block.kind, Kind::Item | Kind::Quote) {
        return block.children.iter().for_each(|child| add_steps(markdown, child, found));
    }
    let line = line_of(markdown, block);
    // Details below a step may open with "If" or "When" too, but not in bold or capitals.
    let is_marked = markdown.source(&block.span).starts_with(['*', '_'])
        || line.chars().take(2).all(|c| c.is_ascii_uppercase());
    let in_details = found.last().is_some_and(|step| step.ends_with(':') || step.contains(": "));
    let new = if is_marked || !in_details { steps(&line) } else { Vec::new() };
    match found.last_mut() {
        _ if !new.is_empty() => found.extend(new),
        Some(step) => append(step, &line),
        None if line.is_empty() => {}
        None => found.push(format!("Then {line}")),
    }
}
