//! Reads spec-kit: one criterion for each acceptance scenario, `FR-nnn` and `SC-nnn`. The format
//! does not link scenarios to requirements, so each is a criterion of its own.

use super::flatten::{append, line_of, without_checkbox};
use super::section::{Section, mentions};
use super::steps::scenarios_in;
use super::words::{
    self, ACCEPTANCE, GUIDANCE, REQUIREMENT, is_normative, labelled, lists_requirements,
};
use crate::markdown::{Block, Kind, Markdown, Row, inline_text};
use crate::prd::Requirement;
use crate::prd::topic::Topic;
use crate::text::{is_among, label_key};

pub(super) fn read(markdown: &Markdown, sections: &[Section]) -> Vec<Requirement> {
    let mut criteria = Vec::new();
    let mut has_ids = false;
    let mut has_user_stories = false;
    let is_named = sections.iter().any(|section| {
        section.file().is_some_and(|file| file.eq_ignore_ascii_case("spec.md"))
            || label_key(section.title()).starts_with("featurespecification")
    });
    // OpenSpec's files have the same name, and their own reader.
    let is_openspec =
        |section: &Section| section.titles().any(|t| labelled(t, REQUIREMENT).is_some());
    for section in sections.iter().filter(|section| !is_openspec(section)) {
        let user_story = section.titles().find_map(story_number);
        let mut in_acceptance = section.is_under(&["acceptancescenario", "acceptancecriteria"])
            || (user_story.is_some()
                && story_number(section.title()).is_none()
                && mentions(section.title(), &ACCEPTANCE));
        let mut count = 0;
        if let Some((id, title)) = split_definition(section.title(), true) {
            let mut text = title.to_owned();
            section.blocks.iter().for_each(|block| append(&mut text, &line_of(markdown, block)));
            criteria.push(criterion(&text, id.to_owned()));
            continue;
        }
        let mut blocks = section.blocks.iter().peekable();
        while let Some(block) = blocks.next() {
            let mut line = line_of(markdown, block);
            // A scenario may have an item for each step.
            if !in_acceptance && line.starts_with("Given ") && scenarios_in(&line).is_empty() {
                while let Some(next) = blocks.next_if(|next| is_later_step(next)) {
                    line = format!("{line}, {}", line_of(markdown, next));
                }
            }
            let defined = definitions(markdown, block);
            let has_steps = user_story.is_some() && has_bold_steps(markdown, block);
            if !defined.is_empty() {
                has_ids = true;
                criteria.extend(defined);
            } else if has_steps || is_scenario(block, &line, in_acceptance) {
                count += 1;
                has_user_stories |= user_story.is_some()
                    && (has_steps || is_named || !scenarios_in(&line).is_empty());
                let origin = match user_story {
                    Some(number) => format!("US{number}, scenario {count}"),
                    None => format!("{} {count}", plain_title(section.title())),
                };
                criteria.push(criterion(&line, origin));
            } else if block.kind == Kind::Paragraph {
                in_acceptance = announces_scenarios(&line).unwrap_or(in_acceptance);
            } else if block.kind == Kind::Item && is_named {
                criteria.extend(other_requirement(section, &line));
            }
        }
    }
    if is_named && has_ids || has_user_stories && (is_named || has_ids) {
        criteria
    } else {
        Vec::new()
    }
}

/// Whether a paragraph's label introduces acceptance scenarios. The label may be at its start or
/// its end. `None` if it has none.
fn announces_scenarios(line: &str) -> Option<bool> {
    let is_short = |label: &&str| label.chars().count() < 40;
    let last = line.strip_suffix([':', '：']).and_then(|rest| rest.rsplit(['.', '。']).next());
    let first = line.split([':', '：']).next().filter(is_short);
    if [first, last.filter(is_short)].iter().flatten().any(|label| mentions(label, &ACCEPTANCE)) {
        return Some(true);
    }
    first.filter(|label| label.len() < line.len()).map(|_| false)
}

fn is_later_step(block: &Block) -> bool {
    let text = &block.lead().unwrap_or(block).text;
    ["When ", "Then ", "And ", "But "].iter().any(|keyword| text.starts_with(keyword))
}

/// Whether an item has its three keywords in bold, in whatever language.
fn has_bold_steps(markdown: &Markdown, block: &Block) -> bool {
    let typed = block.lead().map_or("", |lead| markdown.source(&lead.span));
    let is_numbered = markdown.source(&block.span).starts_with(|c: char| c.is_ascii_digit());
    is_numbered && typed.starts_with("**") && typed.matches("**").count() >= 6
}

/// An item among the requirements that has an ID of the author's own, or none.
fn other_requirement(section: &Section, line: &str) -> Option<Requirement> {
    let is_among_requirements =
        section.titles().any(lists_requirements) || section.is_under(&["successcriteria"]);
    let is_unwanted = |title| Topic::of_heading(title) == Some(Topic::NonGoals);
    let is_excluded = section.is_under(&GUIDANCE) || section.titles().any(is_unwanted);
    if !is_among_requirements || is_excluded || words::without_id(line).starts_with("~~") {
        return None;
    }
    match words::split_id(line).filter(|(_, rest)| rest.trim_start().starts_with([':', '：'])) {
        Some((id, _)) => Some(criterion(words::without_id(line), id.to_owned())),
        None => (is_normative(line)
            || mentions(section.title(), &["functionalrequirements", "measurableoutcomes"]))
        .then(|| criterion(line, plain_title(section.title()).to_owned())),
    }
}

fn criterion(text: &str, origin: String) -> Requirement {
    // A scenario may open with a name, as in "Happy path: Given …".
    let unnamed = text.find("Given ").filter(|at| text[..*at].ends_with(' ')).unwrap_or(0);
    let mut scenarios = scenarios_in(text);
    if scenarios.is_empty() && text[..unnamed].trim_end().ends_with([':', '—', '-', '.', ';']) {
        scenarios = scenarios_in(&text[unnamed..]);
    }
    Requirement { text: text.to_owned(), origin, scenarios }
}

fn is_scenario(block: &Block, line: &str, in_acceptance: bool) -> bool {
    let has_given_then = line.get(..6).is_some_and(|word| word.eq_ignore_ascii_case("given "))
        && !scenarios_in(line).is_empty();
    match block.kind {
        Kind::Item => in_acceptance || has_given_then,
        Kind::Paragraph => has_given_then,
        _ => false,
    }
}

/// A heading without the template's remark, such as `(mandatory)`.
fn plain_title(title: &str) -> &str {
    title.split(" (").next().unwrap_or(title)
}

/// The N of `User Story N - title` or `USN`.
fn story_number(title: &str) -> Option<&str> {
    let (word, rest) = title.split_at(title.find(|c: char| c.is_ascii_digit())?);
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
    const STORY: &str = "userstory us story 用户故事 使用者故事 ユーザーストーリー 사용자스토리 \
                         historiadeusuario históriadeusuário пользовательскаяистория";
    let has_priority =
        ["(Priority: P", ": P1)", ": P2)", ": P3)"].iter().any(|it| title.contains(it));
    (is_among(STORY, &label_key(word)) || has_priority).then(|| &rest[..end])
}

/// The requirements that a block defines, in an item, a paragraph or the rows of a table.
fn definitions(markdown: &Markdown, block: &Block) -> Vec<Requirement> {
    if block.kind == Kind::Table {
        let rows = markdown.rows(block).filter_map(|Row { cells, .. }| {
            let cell =
                |index: usize| cells.get(index).map(|cell| inline_text(markdown.source(cell)));
            let line = format!("{}: {}", cell(0)?, cell(1)?);
            split_definition(&line, false).map(|(id, text)| criterion(text, id.to_owned()))
        });
        return rows.collect();
    }
    let lead = block.lead().unwrap_or(block);
    let is_bold = markdown.source(&lead.span).starts_with(['*', '_']);
    let nested = || block.items().flat_map(|item| definitions(markdown, item));
    let Some((id, text)) = split_definition(without_checkbox(&lead.text), is_bold) else {
        return nested().collect();
    };
    // What is struck through was withdrawn.
    if text.starts_with("~~") && text.ends_with("~~") {
        return Vec::new();
    }
    let mut text = text.to_owned();
    let mut below = Vec::new();
    for child in block.children.iter().skip(1) {
        match definitions(markdown, child) {
            own if own.is_empty() => append(&mut text, &line_of(markdown, child)),
            own => below.extend(own),
        }
    }
    below.insert(0, criterion(&text, id.to_owned()));
    below
}

/// Splits a line that defines `FR-001` into the ID and the text. Without a colon or emphasis, the
/// ID is only a mention.
fn split_definition(line: &str, is_emphasized: bool) -> Option<(&str, &str)> {
    let (id, rest) = words::split_id(line)?;
    let is_id = ["FR-", "NFR-", "SC-"].iter().any(|prefix| id.starts_with(prefix));
    let is_defined = is_emphasized || rest.trim_start().starts_with([':', '：', '(']);
    (is_id && is_defined).then(|| (id, rest.trim_start_matches([':', '：', ' ', '—', '–', '-'])))
}
