//! Which of the new tests an old one has become.

use std::collections::HashMap;

use accord_formats::RepoPath;
use accord_formats::source::Definition;
use serde::Serialize;

/// The share of its words that an edited test must have kept.
const CLOSE: f64 = 0.8;
/// By how much it must be closer than any other.
const CLEARLY: f64 = 0.1;

#[derive(Clone)]
pub(super) struct Test {
    pub(super) path: RepoPath,
    pub(super) definition: Definition,
    pub(super) body: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Similarity {
    SameName,
    SameBody,
    SimilarBody,
}

pub(super) enum Match<'a> {
    One(&'a Test, Similarity),
    /// None, or several.
    Unsure(Vec<&'a Test>),
}

impl Test {
    pub(super) fn is(&self, other: &Self) -> bool {
        self.path == other.path && self.definition.full_name() == other.definition.full_name()
    }

    fn has_body_of(&self, other: &Self) -> bool {
        !self.body.is_empty() && self.body == other.body
    }

    /// The share of their words and literals that two bodies have in common.
    fn closeness(&self, other: &Self) -> f64 {
        let mut counts: HashMap<&str, [u32; 2]> = HashMap::new();
        for (side, test) in [self, other].into_iter().enumerate() {
            for word in test.body.iter().filter(|word| word.contains(char::is_alphanumeric)) {
                counts.entry(word).or_default()[side] += 1;
            }
        }
        let shared: u32 = counts.values().map(|[ours, theirs]| 2 * ours.min(theirs)).sum();
        f64::from(shared) / f64::from(counts.values().flatten().sum::<u32>().max(1))
    }
}

/// `gone` are all the tests that went, `old` among them, and `new` all that came.
pub(super) fn successor<'a>(old: &Test, gone: &[Test], new: &'a [Test]) -> Match<'a> {
    let is_namesake = |one: &Test, other: &Test| one.definition.name == other.definition.name;
    let rivals: Vec<&Test> = gone.iter().filter(|other| !other.is(old)).collect();
    // A test that is plainly another one's successor is not this one's.
    let is_taken = |test: &Test| {
        let claim = |one: &Test| (test.has_body_of(one), is_namesake(test, one));
        rivals.iter().any(|rival| claim(rival) > claim(old))
    };
    let free = || new.iter().filter(|test| !is_taken(test));
    let twins: Vec<&Test> = free().filter(|test| test.has_body_of(old)).collect();
    let namesakes: Vec<&Test> = free().filter(|test| is_namesake(test, old)).collect();
    let both: Vec<&Test> = twins.iter().copied().filter(|test| is_namesake(test, old)).collect();
    match (&both[..], &namesakes[..], &twins[..]) {
        ([one], ..) | ([], [one], []) => return Match::One(one, Similarity::SameName),
        ([], [], [one]) => return Match::One(one, Similarity::SameBody),
        ([_, ..], ..) => return Match::Unsure(both),
        ([], _, [_, ..]) => return Match::Unsure([namesakes, twins].concat()),
        ([], _, []) => {}
    }
    let pool: Vec<&Test> = if namesakes.is_empty() { free().collect() } else { namesakes.clone() };
    let best = pool.iter().map(|test| test.closeness(old)).fold(0.0, f64::max);
    let near: Vec<&Test> =
        pool.into_iter().filter(|test| test.closeness(old) > best - CLEARLY).collect();
    // A rival that has its own successor has no claim to this one.
    let is_contested = |test: &Test| {
        let is_settled =
            |rival: &Test| new.iter().any(|one| one.has_body_of(rival) || is_namesake(one, rival));
        rivals.iter().any(|rival| test.closeness(rival) > best - CLEARLY && !is_settled(rival))
    };
    match near[..] {
        _ if best < CLOSE => Match::Unsure(namesakes),
        [one] if !is_contested(one) => Match::One(one, Similarity::SimilarBody),
        _ => Match::Unsure(near),
    }
}
