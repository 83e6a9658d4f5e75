//! What the author has yet to decide or fill in. Either becomes a row that the gate refuses.

use super::words::GUIDANCE;
use super::{Section, unboxed};
use crate::keyword::is_among;
use crate::markdown::{Block, Kind, PLACEHOLDER};
use crate::prd::Requirement;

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

fn outside_code(text: &str) -> String {
    text.split('`').step_by(2).collect()
}

/// `text` without a template's blanks, if it has any.
fn around_blanks(text: &str) -> Option<String> {
    let text = outside_code(text);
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
    const FRAME: &str = "given when if then and the system users must shall be able to continue";
    around_blanks(text).is_some_and(|rest| {
        let mut words = rest.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty());
        words.all(|word| is_among(FRAME, &word.to_ascii_lowercase()))
    })
}

/// A line that is still the template's says nothing and is dropped, unless all are like that.
/// One that is half filled in is marked.
pub(super) fn without_leftovers(mut asked: Vec<Requirement>) -> Vec<Requirement> {
    let is_untouched = |asked: &Requirement| is_template(&asked.text);
    if !asked.iter().all(is_untouched) {
        asked.retain(|asked| !is_untouched(asked));
    }
    for asked in asked.iter_mut().filter(|asked| around_blanks(&asked.text).is_some()) {
        asked.text = format!("{PLACEHOLDER}: {}", asked.text);
    }
    asked
}

/// The questions that stand outside the criteria. One inside a criterion refuses it already.
pub(super) fn open_questions(sections: &[Section], asked: &[Requirement]) -> Vec<Requirement> {
    let mut open = Vec::new();
    for section in sections.iter().filter(|section| !section.is_under(&GUIDANCE)) {
        let blocks = section.blocks.iter().flat_map(Block::walk);
        for paragraph in blocks.filter(|block| block.kind == Kind::Paragraph) {
            let text = unboxed(&paragraph.text);
            let questions = questions(text).into_iter();
            let new = questions.filter(|question| {
                !asked.iter().any(|one| one.text.contains(MARKER) && one.text.contains(question))
            });
            open.extend(new.map(|question| Requirement {
                text: format!("{MARKER}: {question}]"),
                origin: format!("Open question in {}", section.title()),
                stories: Vec::new(),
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
            // In the middle of a sentence the bare marker is spoken of, as in a checklist.
            "" if at == 0 => Some(after.trim_start_matches([':', ' '])),
            "" => after.trim_matches(['.', ' ']).is_empty().then(|| text[..at].trim_end()),
            question => Some(question),
        }
    };
    in_prose.filter_map(question).collect()
}
