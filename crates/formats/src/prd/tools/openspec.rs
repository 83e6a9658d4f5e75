//! Reads OpenSpec: one criterion for each `Requirement: name`, with the scenarios below it.

use super::flatten::{append, line_of};
use super::section::Section;
use super::steps::steps;
use super::words::{Delta, REQUIREMENT, SCENARIO, delta, is_normative, labelled, number};
use crate::Text;
use crate::markdown::{Block, Kind, Markdown};
use crate::prd::{PrdScenario, Requirement};

pub(super) fn read(markdown: &Markdown, sections: &[Section]) -> Vec<Requirement> {
    let mut all = Vec::new();
    let mut recognised = false;
    for (index, section) in sections.iter().enumerate() {
        let delta = section.titles().find_map(delta);
        let Some(name) = name(section, sections.get(index + 1)) else {
            if delta == Some(Delta::Removed) && self::delta(section.title()).is_some() {
                let items = section.blocks.iter().filter_map(Block::lead);
                let names =
                    items.filter_map(|lead| labelled(lead.text.trim_matches('`'), REQUIREMENT));
                all.extend(names.map(|name| removal(section, name)));
            }
            continue;
        };
        let below = sections[index + 1..].iter();
        // A scenario's heading often has one `#` too few.
        let is_below = |next: &&Section| {
            next.path.len() > section.path.len() || labelled(next.title(), SCENARIO).is_some()
        };
        let below: Vec<&Section> = below.take_while(is_below).collect();
        let mut text = String::new();
        section.blocks.iter().for_each(|block| append(&mut text, &line_of(markdown, block)));
        recognised |= delta.is_some()
            || is_normative(&text)
            || below.iter().any(|next| labelled(next.title(), SCENARIO).is_some());
        match delta {
            // A new name asks for no behaviour; a changed one is listed under MODIFIED as well.
            Some(Delta::Renamed) => {}
            Some(Delta::Removed) => all.push(removal(section, name)),
            _ => all.push(Requirement {
                text: if text.is_empty() { name.to_owned() } else { text },
                origin: origin(
                    section,
                    name,
                    (delta == Some(Delta::Modified)).then_some("modified"),
                ),
                scenarios: below.iter().filter_map(|next| scenario(markdown, next)).collect(),
            }),
        }
    }
    let has_deltas = sections.iter().any(|section| delta(section.title()).is_some());
    if recognised || has_deltas { all } else { Vec::new() }
}

fn has_heading(text: &Text, fits: fn(&str) -> bool) -> bool {
    let is_it = |block: &Block| block.is_heading() && fits(&block.text);
    Markdown::parse(text, text.start()).is_ok_and(|markdown| markdown.blocks.iter().any(is_it))
}

/// Whether a document has a heading such as "ADDED Requirements".
pub(crate) fn has_delta_heading(text: &Text) -> bool {
    has_heading(text, |title| delta(title).is_some())
}

/// Whether a document has a heading `Requirement: name`.
pub(crate) fn has_requirement_heading(text: &Text) -> bool {
    has_heading(text, |title| labelled(title, REQUIREMENT).is_some())
}

/// The name of the requirement that `section` is. Directly below a delta's heading it needs no
/// label, if it is removed, says SHALL or MUST, or has a scenario `next`.
fn name<'a>(section: &Section<'a>, next: Option<&Section>) -> Option<&'a str> {
    let title = section.title();
    let is_scenario = |section: &Section| labelled(section.title(), SCENARIO).is_some();
    let is_unlabelled = section.titles().nth(1).and_then(delta).is_some_and(|delta| {
        let is_binding = section.blocks.iter().any(|block| is_normative(&block.text));
        number(title).is_none()
            && !is_scenario(section)
            && (delta == Delta::Removed || is_binding || next.is_some_and(is_scenario))
    });
    labelled(title, REQUIREMENT).or(is_unlabelled.then_some(title))
}

/// The name of the OpenSpec capability whose file the section is in.
fn capability<'a>(section: &Section<'a>) -> Option<&'a str> {
    let file = section.file()?.strip_prefix("specs/")?;
    file.strip_suffix("/spec.md").or(file.strip_suffix(".md"))
}

fn origin(section: &Section, name: &str, change: Option<&str>) -> String {
    let capability = capability(section).map(|path| format!("{path}: ")).unwrap_or_default();
    let change = change.map(|change| format!(" ({change})")).unwrap_or_default();
    format!("{capability}{name}{change}")
}

/// The criterion for removing a requirement. Its old wording and scenarios are dropped, since they
/// must no longer hold.
fn removal(section: &Section, name: &str) -> Requirement {
    let place = capability(section).map(|path| format!(" from {path}")).unwrap_or_default();
    Requirement {
        text: format!("“{name}” is removed{place}."),
        origin: origin(section, name, Some("removed")),
        scenarios: Vec::new(),
    }
}

fn scenario(markdown: &Markdown, section: &Section) -> Option<PrdScenario> {
    let mut found = Vec::new();
    section.blocks.iter().for_each(|block| add_steps(markdown, block, &mut found));
    let title = labelled(section.title(), SCENARIO).unwrap_or(section.title());
    let title = (!title.is_empty()).then(|| title.to_owned());
    (!found.is_empty()).then_some(PrdScenario { title, steps: found })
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
