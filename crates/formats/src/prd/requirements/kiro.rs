//! Kiro: one criterion for each line under `Requirement N`, or each expected and unchanged
//! behaviour of a bug fix.

use super::steps::story;
use super::words::{ACCEPTANCE, number};
use super::{Section, append, is_normative, line_of, mentions, unboxed};
use crate::markdown::{Block, Kind, Markdown};
use crate::prd::Requirement;
use crate::text::label_key;

pub(super) fn read(markdown: &Markdown, sections: &[Section]) -> Vec<Requirement> {
    let mut asked = requirements(markdown, sections);
    asked.extend(bugfix(markdown, sections));
    asked
}

fn criterion(text: &str, origin: String) -> Requirement {
    Requirement { text: text.to_owned(), origin, stories: story(text) }
}

fn is_from(section: &Section, file: &str) -> bool {
    section.file().is_some_and(|name| name.eq_ignore_ascii_case(file))
}

fn requirements(markdown: &Markdown, sections: &[Section]) -> Vec<Requirement> {
    let mut asked = Vec::new();
    let mut recognised = false;
    let mut current = "";
    let mut count = 0;
    for section in sections {
        let Some(requirement) = section.titles().find_map(number) else {
            // Other sections of the document bind too, where they say so.
            if is_from(section, "requirements.md")
                && !section.is_under(&["glossary", "introduction"])
            {
                let items = section.blocks.iter().filter(|block| block.kind == Kind::Item);
                let lines = items.map(|item| line_of(markdown, item));
                let binding = lines.filter(|line| is_normative(line));
                asked.extend(binding.map(|line| criterion(&line, section.title().to_owned())));
            }
            continue;
        };
        if requirement != current {
            (current, count) = (requirement, 0);
        }
        recognised |= is_from(section, "requirements.md");
        let mut below = section.titles().take_while(|title| number(title).is_none());
        let mut accepting = below.any(|title| mentions(title, &ACCEPTANCE));
        for block in section.blocks {
            let line = line_of(markdown, block);
            let is_story = label_key(&line).starts_with("userstory");
            recognised |= is_story || is_normative(&line);
            let binds = is_normative(&line) || (accepting && line.contains(" shall "));
            let lines = match block.kind {
                Kind::Paragraph if numbered(&line).is_some() => numbered_lines(&line),
                Kind::Paragraph if binds && !is_story => vec![(None, line.as_str())],
                Kind::Paragraph => {
                    let is_label = line.ends_with([':', '：']) || line.chars().count() < 30;
                    accepting |= is_label && mentions(&line, &ACCEPTANCE);
                    continue;
                }
                Kind::Item if accepting || is_normative(&line) || is_listed(markdown, block) => {
                    numbered_lines(&line)
                }
                _ => continue,
            };
            for (id, text) in lines {
                count += 1;
                let id = id.map_or_else(|| format!("{requirement}.{count}"), str::to_owned);
                asked.push(criterion(text, format!("Requirement {id}")));
            }
        }
    }
    if recognised { asked } else { Vec::new() }
}

/// Whether an item has a number or a checkbox, as criteria have and remarks do not.
fn is_listed(markdown: &Markdown, item: &Block) -> bool {
    markdown.source(&item.span).starts_with(|c: char| c.is_ascii_digit())
        || item.lead().is_some_and(|lead| unboxed(&lead.text) != lead.text)
}

/// A leading `2.1`, and what follows it.
fn numbered(text: &str) -> Option<(&str, &str)> {
    let (id, rest) = text.split_once(' ')?;
    let id = id.trim_end_matches(['.', ':']);
    let (group, place) = id.split_once('.')?;
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    (is_number(group) && is_number(place)).then_some((id, rest))
}

/// Lines that follow each other without a gap are one paragraph; each next number parts them.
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
    let Some((next, said)) = numbered(text) else { return false };
    let (Some((group, place)), Some((next_group, next_place))) = (split(id), split(next)) else {
        return false;
    };
    let is_ears = ["WHEN ", "IF ", "WHILE ", "WHERE ", "THE "].iter().any(|w| said.starts_with(w));
    let is_next = next_place == place + 1 && !said.starts_with(char::is_lowercase);
    group == next_group && (is_next || next_place > place && is_ears)
}

/// The lines under "Current Behavior" describe the defect, and are no goal.
fn bugfix(markdown: &Markdown, sections: &[Section]) -> Vec<Requirement> {
    let mut asked = Vec::<Requirement>::new();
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
            let last = asked.last_mut().filter(|_| continues && numbered(&line).is_none());
            if let Some(last) = last.filter(|_| block.kind != Kind::Paragraph) {
                let mut text = std::mem::take(&mut last.text);
                append(&mut text, &line);
                *last = criterion(&text, std::mem::take(&mut last.origin));
                continue;
            }
            continues = false;
            for (id, text) in numbered_lines(&line) {
                // Where the headings are in another language, the numbers still tell.
                let kind = named.or(match id.and_then(|id| id.split_once('.')) {
                    Some(("2", _)) => Some("Expected behavior"),
                    Some(("3", _)) => Some("Unchanged behavior"),
                    _ => None,
                });
                let binds = id.is_some() || block.kind == Kind::Item || is_normative(text);
                let Some(kind) = kind.filter(|_| binds) else { continue };
                recognised |= is_bugfix || id.is_some() && is_normative(text);
                continues = block.kind == Kind::Paragraph && text.ends_with([':', '：']);
                let origin = id.map_or_else(|| kind.to_owned(), |id| format!("{kind} {id}"));
                asked.push(criterion(text, origin));
            }
        }
    }
    if recognised { asked } else { Vec::new() }
}
