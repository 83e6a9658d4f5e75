//! Finds open questions and unfilled template text. Each becomes a row that the gate refuses.

use super::flatten::without_checkbox;
use super::section::Section;
use super::words::GUIDANCE;
use crate::markdown::{Block, Kind, PLACEHOLDER, without_code_spans};
use crate::prd::Requirement;
use crate::text::is_among;

const MARKER: &str = "[NEEDS CLARIFICATION";
/// The blanks in the three tools' templates.
const BLANKS: [&str; 12] = [
    "initial state",
    "action",
    "expected outcome",
    "event",
    "condition",
    "precondition",
    "trigger",
    "system",
    "system name",
    "response",
    "correct behavior",
    "existing behavior",
];

/// `text` without a template's blanks, such as `[event]`. `None` if it has none.
fn without_blanks(text: &str) -> Option<String> {
    let text = without_code_spans(text);
    let mut parts = text.split('[');
    let mut rest = parts.next().unwrap_or_default().to_owned();
    let mut found = false;
    for part in parts {
        let is_blank = |(inner, _): &(&str, &str)| {
            !inner.starts_with(&MARKER[1..])
                && (BLANKS.contains(&inner.to_lowercase().as_str()) || inner.contains(", e.g., "))
        };
        let blank = part
            .split_once(']')
            .filter(is_blank)
            .filter(|_| !rest.ends_with(char::is_alphanumeric));
        found |= blank.is_some();
        rest.push_str(blank.map_or(part, |(_, after)| after));
    }
    found.then_some(rest)
}

/// Whether a line is still the template's, with nothing filled in.
pub(in crate::prd) fn is_template(text: &str) -> bool {
    const TEMPLATE_WORDS: &str =
        "given when if then and the system users must shall be able to continue";
    without_blanks(text).is_some_and(|rest| {
        let mut words = rest.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty());
        words.all(|word| is_among(TEMPLATE_WORDS, &word.to_ascii_lowercase()))
    })
}

/// Drops the criteria that are untouched template text, unless all are. Marks those that are half
/// filled in as placeholders.
pub(super) fn without_template_lines(mut criteria: Vec<Requirement>) -> Vec<Requirement> {
    let is_untouched = |criterion: &Requirement| is_template(&criterion.text);
    if !criteria.iter().all(is_untouched) {
        criteria.retain(|criterion| !is_untouched(criterion));
    }
    for criterion in criteria.iter_mut().filter(|one| without_blanks(&one.text).is_some()) {
        criterion.text = format!("{PLACEHOLDER}: {}", criterion.text);
    }
    criteria
}

/// A criterion for each `[NEEDS CLARIFICATION]` outside the criteria. One inside a criterion makes
/// the gate refuse it already.
pub(super) fn open_questions(sections: &[Section], criteria: &[Requirement]) -> Vec<Requirement> {
    let mut open = Vec::new();
    for section in sections.iter().filter(|section| !section.is_under(&GUIDANCE)) {
        let blocks = section.blocks.iter().flat_map(Block::walk);
        for paragraph in blocks.filter(|block| block.kind == Kind::Paragraph) {
            let text = without_checkbox(&paragraph.text);
            let questions = questions(text).into_iter();
            let new = questions.filter(|question| {
                !criteria.iter().any(|one| one.text.contains(MARKER) && one.text.contains(question))
            });
            open.extend(new.map(|question| Requirement {
                text: format!("{MARKER}: {question}]"),
                origin: format!("Open question in {}", section.title()),
                scenarios: Vec::new(),
            }));
        }
    }
    open
}

fn questions(text: &str) -> Vec<&str> {
    let capitals = text.to_ascii_uppercase();
    let places = capitals.match_indices(MARKER).map(|(at, _)| at);
    let in_prose = places.filter(|at| text[..*at].matches('`').count().is_multiple_of(2));
    let question = |at: usize| {
        let rest = &text[at + MARKER.len()..];
        let (inner, after) = rest.split_once(']').unwrap_or((rest, ""));
        match inner.trim_start_matches([':', '：', '-', ' ']).trim_end() {
            // In the middle of a sentence a bare marker is only being mentioned, as in a checklist.
            "" if at == 0 => Some(after.trim_start_matches([':', ' '])),
            "" => after.trim_matches(['.', ' ']).is_empty().then(|| text[..at].trim_end()),
            question => Some(question),
        }
    };
    in_prose.filter_map(question).collect()
}
