//! The words and IDs with which the three tools mark a requirement. Models write these documents in
//! their user's language, so there are translations.

use super::section::mentions;
use crate::prd::topic::without_asides;
use crate::text::{is_among, label_key};

pub(super) const REQUIREMENT: &str = "requirement требование requisito requerimiento exigence anforderung 要件 要求 需求 요구사항 req";
pub(super) const SCENARIO: &str =
    "scenario сценарий escenario cenário scénario szenario 场景 場景 情境 シナリオ 시나리오";
pub(super) const ACCEPTANCE: [&str; 17] = [
    "acceptance",
    "приёмк",
    "приемк",
    "прийман",
    "acepta",
    "aceit",
    "acceptation",
    "accettazione",
    "akzeptanz",
    "akceptac",
    "chấpnhận",
    "受け入れ",
    "受入",
    "验收",
    "驗收",
    "수용",
    "인수",
];
/// The headings in spec-kit's template that hold instructions for the author.
pub(super) const GUIDANCE: [&str; 3] = ["quickguidelines", "foraigeneration", "executionflow"];

/// Whether `text` has SHALL or MUST, in the capitals that make them normative.
pub(in crate::prd) fn is_normative(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic()).any(|word| matches!(word, "SHALL" | "MUST"))
}

/// What follows `label:` in a title, where the label is one of `labels`.
pub(super) fn labelled<'a>(title: &'a str, labels: &str) -> Option<&'a str> {
    [":", "：", " - ", " — ", " – "].iter().find_map(|mark| {
        let (before, name) = title.split_once(mark)?;
        is_among(labels, &label_key(before)).then(|| name.trim())
    })
}

/// Whether `text` is `Requirement: name` or `Scenario: name`.
pub(in crate::prd) fn is_named(text: &str) -> bool {
    labelled(text, REQUIREMENT).or(labelled(text, SCENARIO)).is_some_and(|name| !name.is_empty())
}

/// The N of `Requirement N: title`.
pub(super) fn number(title: &str) -> Option<&str> {
    let (word, rest) = title.split_at(title.find(|c: char| c.is_ascii_digit())?);
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len());
    is_among(REQUIREMENT, &label_key(word)).then(|| rest[..end].trim_end_matches('.'))
}

/// Whether each item below this heading is a requirement.
pub(in crate::prd) fn lists_requirements(title: &str) -> bool {
    const ENDINGS: &str =
        "requirements measurableoutcomes acceptancescenarios требования 需求 機能要件";
    const OPENINGS: &str = "requisitos requerimientos exigences";
    let key = label_key(&without_asides(title));
    number(title).is_some()
        || ENDINGS.split(' ').any(|ending| key.ends_with(ending))
        || OPENINGS.split(' ').any(|opening| key.starts_with(opening))
}

/// Whether the text below this heading is not a requirement, however it is worded.
pub(in crate::prd) fn asks_nothing(title: &str) -> bool {
    keeps_old_wording(title) || mentions(title, &GUIDANCE) || mentions(title, &["currentbehavio"])
}

/// An ID such as `SEC-001` that `text` opens with, and what follows it.
pub(super) fn split_id(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.'))?;
    let id = text[..end].trim_end_matches('.');
    let rest = &text[end..];
    let (prefix, number) = id.split_once('-')?;
    let is_prefix = prefix.len() > 1 && prefix.bytes().all(|byte| byte.is_ascii_uppercase());
    (is_prefix && number.contains(|c: char| c.is_ascii_digit())).then_some((id, rest))
}

/// The requirement's ID that `text` defines. Other IDs are those of tickets and tasks.
pub(in crate::prd) fn opening_id(text: &str) -> Option<&str> {
    let (id, rest) = split_id(text)?;
    let is_known = is_among("FR NFR SC REQ BR", id.split('-').next()?);
    (is_known && rest.trim_start().starts_with([':', '：', '(', '|', '—', '–', '-'])).then_some(id)
}

/// `text` without the ID or the number that it opens with.
pub(in crate::prd) fn without_id(text: &str) -> &str {
    let is_number = |word: &str| word.chars().all(|c| c.is_ascii_digit() || ".)".contains(c));
    let numbered = || text.split_once(' ').filter(|(first, _)| is_number(first));
    let rest = split_id(text).or_else(numbered).map_or(text, |(_, rest)| rest);
    rest.trim_start_matches([':', '：', ' ', '|'])
}

/// What an OpenSpec change does to the requirements below a heading such as "ADDED Requirements".
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delta {
    Added,
    Modified,
    Removed,
    Renamed,
}

pub(super) fn delta(title: &str) -> Option<Delta> {
    Some(match label_key(title).strip_suffix("requirements")? {
        "added" => Delta::Added,
        "modified" => Delta::Modified,
        "removed" => Delta::Removed,
        "renamed" => Delta::Renamed,
        _ => return None,
    })
}

/// Whether the requirements below this heading are quoted as they were.
fn keeps_old_wording(title: &str) -> bool {
    matches!(delta(title), Some(Delta::Removed | Delta::Renamed))
}
