//! Two versions of a test, compared: whether it was edited, and whether it only lost assertions.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::tokens::{TokenKind, Tokens};
use super::{Found, Scope, TestState, find, transplant};
use crate::{Digest, RepoPath};

/// The tests of one file, without comments and layout.
#[derive(Default)]
pub struct TestFile {
    /// By scope and name.
    tests: HashMap<(Scope, String), TestBody>,
    /// The words around the tests: tables of cases, helpers and imports.
    surroundings: Vec<u64>,
}

#[derive(Default)]
pub struct TestBody {
    pub digest: Digest,
    assertions: Vec<u64>,
    /// The names that it calls.
    calls: HashSet<u64>,
}

/// Calls that check nothing.
const IDLE_CALLS: [&str; 16] = [
    "print", "println", "eprintln", "dbg", "log", "Log", "Logf", "Println", "Printf", "Run",
    "Helper", "Parallel", "Cleanup", "test", "plan", "teardown",
];

/// Tests nest, and each reads those within it again.
const MAX_READINGS: usize = 8;

impl TestFile {
    pub fn read(path: &RepoPath, source: &[u8]) -> Self {
        let Some((tokens, mut found)) = find(path, source) else { return Self::default() };
        found.retain(|test| test.definition.state != TestState::NotATest);
        let (mut file, mut left) = (Self::default(), tokens.all().len() * MAX_READINGS);
        let whole = std::cell::LazyCell::new(|| Digest::of([source]));
        for Found { definition, body, .. } in &found {
            let read = match left.checked_sub(body.len()) {
                Some(rest) => {
                    left = rest;
                    TestBody::read(&tokens, body.clone())
                }
                None => TestBody { digest: whole.clone(), ..TestBody::default() },
            };
            // A second test of one name may take the place of the first.
            let known = file.tests.entry((definition.scope.clone(), definition.name.clone()));
            let add = |first: &mut TestBody| {
                first.digest = Digest::of([&first.digest, &read.digest].map(Digest::as_str))
            };
            known.and_modify(add).or_insert(read);
        }
        // A Rust file may hold the code too, and an edit to that is no edit to its tests.
        let is_code = path.extension() == "rs" && !path.parts().any(|part| part == "tests");
        file.surroundings = if is_code {
            let test_code = transplant::test_code(source);
            find(path, &test_code).map(|(all, found)| around(&all, &found)).unwrap_or_default()
        } else {
            around(&tokens, &found)
        };
        file
    }

    pub fn test(&self, scope: &[String], name: &str) -> Option<&TestBody> {
        self.tests.get(&(Scope::of(scope), name.to_owned()))
    }

    /// Whether all that stood around the tests of `old` is still there. Adding a test keeps it.
    pub fn keeps_surroundings_of(&self, old: &Self) -> bool {
        let (mut kept, reversal) = (self.surroundings.iter(), hashed(b"should_panic".as_slice()));
        let reversals =
            |file: &Self| file.surroundings.iter().filter(|it| **it == reversal).count();
        old.surroundings.iter().all(|word| kept.any(|other| other == word))
            && reversals(self) == reversals(old)
    }
}

impl TestBody {
    fn read(tokens: &Tokens<'_>, body: Range<usize>) -> Self {
        let digest = Digest::of(words(tokens, body.clone()));
        let (mut test, mut asserted_to) = (Self { digest, ..Self::default() }, 0);
        for at in body.clone() {
            let Some(word) = tokens.get(at).filter(|it| it.kind == TokenKind::Word) else {
                continue;
            };
            if (tokens.is(at + 1, "(") || tokens.is(at + 1, "!")) && !word.is_any(&IDLE_CALLS) {
                test.calls.insert(hashed(word.text));
            }
            if at >= asserted_to && starts_assertion(tokens, at) {
                asserted_to = end_of_statement(tokens, at..body.end);
                test.assertions.push(hashed(Vec::from_iter(words(tokens, at..asserted_to))));
            }
        }
        test
    }

    /// How many of its assertions `successors` lack, if they neither assert nor call anything in
    /// their place. `known` are the tests that stood beside it before.
    pub fn only_lost(&self, successors: &[&Self], known: &[&Self]) -> usize {
        let earlier = || known.iter().chain([&self]);
        let asserted: HashSet<&u64> = earlier().flat_map(|test| &test.assertions).collect();
        let called: HashSet<&u64> = earlier().flat_map(|test| &test.calls).collect();
        let kept: HashSet<&u64> = successors.iter().flat_map(|test| &test.assertions).collect();
        let mut calls = successors.iter().flat_map(|test| &test.calls);
        if !kept.is_subset(&asserted) || calls.any(|name| !called.contains(name)) {
            return 0;
        }
        // One assertion may stand twice, before and after a step.
        let mut left: HashMap<u64, usize> = HashMap::new();
        for assertion in successors.iter().flat_map(|test| &test.assertions) {
            *left.entry(*assertion).or_default() += 1;
        }
        let mut is_lost = |assertion: &u64| match left.get_mut(assertion) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        };
        self.assertions.iter().filter(|assertion| is_lost(assertion)).count()
    }
}

/// A formatter adds and removes commas and semicolons at will.
fn words<'a>(tokens: &'a Tokens<'_>, range: Range<usize>) -> impl Iterator<Item = &'a [u8]> {
    tokens.iter(range).filter(|token| !token.is_any(&[",", ";"])).map(|token| token.text)
}

/// The words outside the innermost tests. One that has subtests may hold their table.
fn around(tokens: &Tokens<'_>, found: &[Found]) -> Vec<u64> {
    let parents: HashSet<&str> =
        found.iter().flat_map(|test| test.definition.scope.outwards()).collect();
    let is_innermost = |test: &&Found| {
        test.definition.state != TestState::NotATest
            && !parents.contains(test.definition.name.as_str())
    };
    let mut bodies: Vec<&Range<usize>> =
        found.iter().filter(is_innermost).map(|test| &test.body).collect();
    bodies.sort_by_key(|body| body.start);
    let (mut outside, mut done) = (Vec::new(), 0);
    for body in bodies {
        outside.extend(words(tokens, done..body.start).map(hashed));
        done = done.max(body.end);
    }
    outside.extend(words(tokens, done..tokens.all().end).map(hashed));
    // A test does the same under another name.
    let names: HashSet<u64> =
        found.iter().filter(is_innermost).map(|it| hashed(it.definition.name.as_bytes())).collect();
    outside.retain(|word| !names.contains(word));
    outside
}

fn starts_assertion(tokens: &Tokens<'_>, at: usize) -> bool {
    let Some(word) = tokens.word(at) else { return false };
    let is_method = tokens.is_before(at, 1, ".");
    let calls_method = || {
        tokens.is(at + 1, ".")
            && tokens.is(at + 3, "(")
            && tokens.get(at + 2).is_some_and(|name| !name.is_any(&IDLE_CALLS))
    };
    match word.as_str() {
        // As a method it is Rust's, which only unwraps.
        "expect" => !is_method,
        "raises" | "warns" | "should" => is_method,
        // The test's own object in Go, ava and tap, and testify's.
        "t" | "require" => !is_method && calls_method(),
        _ => word.split('_').any(|part| part.starts_with("assert")),
    }
}

/// Where the statement ends that goes on at the start of `range`.
fn end_of_statement(tokens: &Tokens<'_>, range: Range<usize>) -> usize {
    let ends = |at: &usize| {
        tokens.get(*at).is_none_or(|token| {
            token.is_any(&[";", ")", "]", "}"]) || (token.indent.is_some() && !token.is("."))
        })
    };
    tokens.outermost(range.clone()).skip(1).find(ends).unwrap_or(range.end)
}

fn hashed(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
