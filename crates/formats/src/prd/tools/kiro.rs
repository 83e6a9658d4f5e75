//! Reads Kiro: one criterion for each line under `Requirement N`, or for each expected and
//! unchanged behaviour of a bug fix.

use super::flatten::{append, line_of, without_checkbox};
use super::section::{Section, mentions};
use super::steps::scenarios_in;
use super::words::{ACCEPTANCE, is_normative, number};
use crate::markdown::{Block, Kind, Markdown};
use crate::prd::Requirement;
use crate::text::label_key;

pub(super) fn read(markdown: &Markdown, sections: &[Section]) -> Vec<Requirement> {
    let mut criteria = requirements(markdown, sections);
    criteria.extend(bugfix(markdown, sections));
    criteria
}

fn criterion(text: &str, origin: String) -> Requirement {
    Requirement { text: text.to_owned(), origin, scenarios: scenarios_in(text) }
}

fn is_from(section: &Section, file: &str) -> bool {
    section.file().is_some_and(|name| name.eq_ignore_ascii_case(file))
}

fn requirements(markdown: &Markdown, sections: &[Section]) -> Vec<Requirement> {
    let mut criteria = Vec::new();
    let mut recognised = false;
    let mut current = "";
    let mut count = 0;
    for section in sections {
        let Some(requirement) = section.titles().find_map(number) else {
            // In other sections of the document, only lines with SHALL or MUST count.
            if is_from(section, "requirements.md")
                && !section.is_under(&["glossary", "introduction"])
            {
                let items = section.blocks.iter().filter(|block| block.kind == Kind::Item);
                let lines = items.map(|item| line_of(markdown, item));
                let binding = lines.filter(|line| is_normative(line));
                criteria.extend(binding.map(|line| criterion(&line, section.title().to_owned())));
            }
            continue;
        };
        if requirement != current {
            current = requirement;
            count = 0;
        }
        recognised |= is_from(section, "requirements.md");
        let mut below = section.titles().take_while(|title| number(title).is_none());
        let mut in_acceptance = below.any(|title| mentions(title, &ACCEPTANCE));
        for block in section.blocks {
            let line = line_of(markdown, block);
            let is_user_story = label_key(&line).starts_with("userstory");
            recognised |= is_user_story || is_normative(&line);
            let is_binding = is_normative(&line) || (in_acceptance && line.contains(" shall "));
            let lines = match block.kind {
                Kind::Paragraph if numbered(&line).is_some() => numbered_lines(&line),
                Kind::Paragraph if is_binding && !is_user_story => vec![(None, line.as_str())],
                Kind::Paragraph => {
                    let is_label = line.ends_with([':', '：']) || line.chars().count() < 30;
                    in_acceptance |= is_label && mentions(&line, &ACCEPTANCE);
                    continue;
                }
                Kind::Item
                    if in_acceptance || is_normative(&line) || is_listed(markdown, block) =>
                {
                    numbered_lines(&line)
                }
                _ => continue,
            };
            for (id, text) in lines {
                count += 1;
                let id = id.map_or_else(|| format!("{requirement}.{count}"), str::to_owned);
                criteria.push(criterion(text, format!("Requirement {id}")));
            }
        }
    }
    if recognised { criteria } else { Vec::new() }
}

/// Whether an item has a number or a checkbox, as criteria have and remarks do not.
fn is_listed(markdown: &Markdown, item: &Block) -> bool {
    markdown.source(&item.span).starts_with(|c: char| c.is_ascii_digit())
        || item.lead().is_some_and(|lead| without_checkbox(&lead.text) != lead.text)
}

/// A leading `2.1`, and what follows it.
fn numbered(text: &str) -> Option<(&str, &str)> {
    let (id, rest) = text.split_once(' ')?;
    let id = id.trim_end_matches(['.', ':']);
    let (group, place) = id.split_once('.')?;
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    (is_number(group) && is_number(place)).then_some((id, rest))
}

/// Splits a paragraph at each line number such as `2.1`. Markdown joins lines that have no blank
/// line between them.
fn numbered_lines(text: &str) -> Vec<(Option<&str>, &str)> {
    let mut lines = Vec::new();
    let mut text = text;
    while let Some((id, rest)) = numbered(text) {
        let next =
            rest.match_indices(' ').map(|(at, _)| at).find(|at| follows(id, &rest[at + 1..]));
        lines.push((Some(id), &rest[..next.unwrap_or(rest.len())]));
        text = next.map_or("", |at| &rest[at + 1..]);
    }
    lines.extend((!text.is_empty()).then_some((None, text)));
    lines
}

/// Whether `text` opens with a line's number that comes after `id`, and not with a version.
fn follows(id: &str, text: &str) -> bool {
    fn split(id: &str) -> Option<(&str, u64)> {
        let (group, place) = id.split_once('.')?;
        Some((group, place.parse::<u32>().ok()?.into()))
    }
    let Some((next, rest)) = numbered(text) else { return false };
    let (Some((group, place)), Some((next_group, next_place))) = (split(id), split(next)) else {
        return false;
    };
    let is_ears = ["WHEN ", "IF ", "WHILE ", "WHERE ", "THE "].iter().any(|w| rest.starts_with(w));
    let is_next = next_place == place + 1 && !rest.starts_with(char::is_lowercase);
    group == next_group && (is_next || next_place > place && is_ears)
}

/// The criteria of a bug fix. The lines under "Current Behavior" describe the defect, so they are
/// left out.
fn bugfix(markdown: &Markdown, sections: &[Section]) -> Vec<Requirement> {
    let mut criteria = Vec::<Requirement>::new();
    let mut recognised = false;
    for section in sections {
        let is_bugfix = is_from(section, "bugfix.md");
        let named = if section.is_under(&["unchangedbehavio", "regressionprevention"]) {
            Some("Unchanged behavior")
        } else {
            section.is_under(&["expectedbehavio"]).then_some("Expected behavior")
        };
        if named.is_none() && (!is_bugfix || section.is_under(&["currentbehavio"])) {
            continue;
        }
        let mut continues = false;
        for block in section.blocks {
            let line = line_of(markdown, block);
            let last = criteria.last_mut().filter(|_| continues && numbered(&line).is_none());
            if let Some(last) = last.filter(|_| block.kind != Kind::Paragraph) {
                let mut text = std::mem::take(&mut last.text);
                append(&mut text, &line);
                *last = criterion(&text, std::mem::take(&mut last.origin));
                continue;
            }
            continues = false;
            for (id, text) in numbered_lines(&line) {
                // If the headings are in another language, the line's number still shows its
                // section.
                let kind = named.or(match id.and_then(|id| id.split_once('.')) {
                    Some(("2", _)) => Some("Expected behavior"),
                    Some(("3", _)) => Some("Unchanged behavior"),
                    _ => None,
                });
                let is_binding = id.is_some() || block.kind == Kind::Item || is_normative(text);
                let Some(kind) = kind.filter(|_| is_binding) else { continue };
                recognised |= is_bugfix || id.is_some() && is_normative(text);
                continues = block.kind == Kind::Paragraph && text.ends_with([':', '：']);
                let origin = id.map_or_else(|| kind.to_owned(), |id| format!("{kind} {id}"));
                criteria.push(criterion(text, origin));
            }
        }
    }
    if recognised { criteria } else { Vec::new() }
}
