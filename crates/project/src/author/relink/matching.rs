//! Works out which new test an old one has become.

use std::collections::HashMap;

use accord_formats::RepoPath;
use accord_source::Definition;
use serde::Serialize;

/// The share of its words that an edited test must have kept.
const MIN_SIMILARITY: f64 = 0.8;
/// How much more similar it must be than any other candidate.
const MIN_LEAD: f64 = 0.1;

/// A test in a source file, with the tokens of its body.
#[derive(Clone)]
pub(super) struct Test {
    pub(super) path: RepoPath,
    pub(super) definition: Definition,
    pub(super) body: Vec<String>,
}

/// How a moved test was recognized.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Similarity {
    /// It has the same name.
    SameName,
    /// It has the same body, or is the same file.
    SameBody,
    /// Its body is nearly the same, and no other comes close.
    SimilarBody,
}

/// What an old test has become.
pub(super) enum Match<'a> {
    One(&'a Test, Similarity),
    /// There is no candidate, or there are several.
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
    fn similarity(&self, other: &Self) -> f64 {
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

/// The test among `new` that `old` has become. `gone` are all tests that disappeared, including
/// `old`.
pub(super) fn successor<'a>(old: &Test, gone: &[Test], new: &'a [Test]) -> Match<'a> {
    let has_same_name = |one: &Test, other: &Test| one.definition.name == other.definition.name;
    let other_gone: Vec<&Test> = gone.iter().filter(|other| !other.is(old)).collect();
    // A test that is plainly another one's successor is not this one's.
    let is_taken = |test: &Test| {
        let claim = |one: &Test| (test.has_body_of(one), has_same_name(test, one));
        other_gone.iter().any(|other_old| claim(other_old) > claim(old))
    };
    let free = || new.iter().filter(|test| !is_taken(test));
    let same_body: Vec<&Test> = free().filter(|test| test.has_body_of(old)).collect();
    let same_name: Vec<&Test> = free().filter(|test| has_same_name(test, old)).collect();
    let both: Vec<&Test> =
        same_body.iter().copied().filter(|test| has_same_name(test, old)).collect();
    match (&both[..], &same_name[..], &same_body[..]) {
        ([one], ..) | ([], [one], []) => return Match::One(one, Similarity::SameName),
        ([], [], [one]) => return Match::One(one, Similarity::SameBody),
        ([_, ..], ..) => return Match::Unsure(both),
        ([], _, [_, ..]) => return Match::Unsure([same_name, same_body].concat()),
        ([], _, []) => {}
    }
    let pool: Vec<&Test> = if same_name.is_empty() { free().collect() } else { same_name.clone() };
    let best = pool.iter().map(|test| test.similarity(old)).fold(0.0, f64::max);
    let near: Vec<&Test> =
        pool.into_iter().filter(|test| test.similarity(old) > best - MIN_LEAD).collect();
    // Another old test does not compete if it has a successor of its own.
    let is_contested = |test: &Test| {
        let is_settled = |other_old: &Test| {
            new.iter().any(|one| one.has_body_of(other_old) || has_same_name(one, other_old))
        };
        other_gone
            .iter()
            .any(|other_old| test.similarity(other_old) > best - MIN_LEAD && !is_settled(other_old))
    };
    match near[..] {
        _ if best < MIN_SIMILARITY => Match::Unsure(same_name),
        [one] if !is_contested(one) => Match::One(one, Similarity::SimilarBody),
        _ => Match::Unsure(near),
    }
}
