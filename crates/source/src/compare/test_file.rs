//! Two versions of a test, compared: whether it was edited, and whether it only lost assertions.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::surroundings::{Surroundings, hashed};
use crate::descriptor::Language;
use crate::digest::Digest;
use crate::finder::{Found, Scope};
use crate::languages::parse;
use crate::lexer::{TokenKind, Tokens};
use crate::path::RepoPath;

/// The tests of one file, without comments and layout.
#[derive(Default)]
pub struct TestFile {
    /// By scope and name.
    tests: HashMap<(Scope, String), TestBody>,
    surroundings: Surroundings,
}

/// What one test does, in a form that can be compared with another version of it.
#[derive(Default)]
pub struct TestBody {
    /// A hash of its tokens and its table of cases.
    pub digest: Digest,
    /// Its assertions, and the cases of its table.
    assertions: Vec<u64>,
    /// The names that it calls.
    calls: HashSet<u64>,
}

/// Calls that check nothing.
const IDLE_CALLS: [&str; 16] = [
    "print", "println", "eprintln", "dbg", "log", "Log", "Logf", "Println", "Printf", "Run",
    "Helper", "Parallel", "Cleanup", "test", "plan", "teardown",
];

/// How many times over the tokens of a file are read at most. Tests nest, and each reads those
/// within it again.
const MAX_READINGS: usize = 8;

impl TestFile {
    /// Reads the tests of a file. One in no known language has none.
    pub fn read(path: &RepoPath, source: &[u8]) -> Self {
        let Some((language, (tokens, mut found))) = Language::of(path).zip(parse(path, source))
        else {
            return Self::default();
        };
        found.retain(Found::is_test);
        let mut file = Self::default();
        let mut left = tokens.all().len() * MAX_READINGS;
        let around = Surroundings::of(&tokens, &found);
        let whole = std::cell::LazyCell::new(|| Digest::of([source]));
        for Found { definition, body, .. } in &found {
            let read = match left.checked_sub(body.len()) {
                Some(rest) => {
                    left = rest;
                    TestBody::read(
                        &tokens,
                        body.clone(),
                        around.cases(&tokens, body),
                        language.has_indented_blocks,
                    )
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
        // A file may hold the code too, and an edit to that is no edit to its tests.
        file.surroundings = match (language.inline_test_code)(path, source) {
            Some(code) => parse(path, &code)
                .map(|(tokens, found)| Surroundings::of(&tokens, &found))
                .unwrap_or_default(),
            None => around,
        };
        file
    }

    /// The test that has exactly this scope and name.
    pub fn test(&self, scope: &[String], name: &str) -> Option<&TestBody> {
        self.tests.get(&(Scope::of(scope), name.to_owned()))
    }

    /// Whether the code around the tests is as in `old`, but for new tests and imports.
    pub fn keeps_surroundings_of(&self, old: &Self) -> bool {
        self.surroundings.keeps(&old.surroundings)
    }
}

impl TestBody {
    fn read(
        tokens: &Tokens<'_>,
        body: Range<usize>,
        cases: Vec<Range<usize>>,
        is_indented: bool,
    ) -> Self {
        let depths = if is_indented { depths(tokens, body.clone()) } else { Vec::new() };
        let table = cases.iter().flat_map(|case| words(tokens, case.clone()));
        let digest = Digest::of(words(tokens, body.clone()).chain([&depths[..]]).chain(table));
        let assertions = cases.into_iter().map(|case| hashed(Vec::from_iter(words(tokens, case))));
        let mut test = Self { digest, assertions: assertions.collect(), calls: HashSet::new() };
        // Nothing runs after a `return` under no condition.
        let margin = tokens.get(body.start).and_then(|first| first.indent);
        let returns = |at: &usize| {
            tokens
                .get(*at)
                .is_some_and(|it| it.is("return") && margin.is_some() && it.indent == margin)
        };
        let last = tokens.outermost(body.clone()).find(returns);
        let end = last.map_or(body.end, |at| end_of_statement(tokens, at..body.end));
        let mut asserted_to = 0;
        for at in body.start..end {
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

    /// How many of this test's assertions its `successors` lack. It is 0 if they assert or call
    /// anything new in their place. `known` are the tests that were cited with it before.
    pub fn lost_assertions(&self, successors: &[&Self], known: &[&Self]) -> usize {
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

/// The text of the tokens in `range`, without the commas and semicolons that formatters add and
/// remove.
fn words<'a>(tokens: &'a Tokens<'_>, range: Range<usize>) -> impl Iterator<Item = &'a [u8]> {
    tokens.iter(range).filter(|token| !token.is_any(&[",", ";"])).map(|token| token.text)
}

/// How deep each statement lies in indented blocks, whatever the width of an indent.
fn depths(tokens: &Tokens<'_>, body: Range<usize>) -> Vec<u8> {
    let mut open = Vec::new();
    let mut depths = Vec::new();
    for indent in tokens.outermost(body).filter_map(|at| tokens.get(at)?.indent) {
        open.truncate(open.partition_point(|outer| *outer < indent));
        open.push(indent);
        depths.push(open.len().try_into().unwrap_or(u8::MAX));
    }
    depths
}

/// Whether the token at `at` starts an assertion, in the form of some language or library.
pub(crate) fn starts_assertion(tokens: &Tokens<'_>, at: usize) -> bool {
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
        "Assert" | "Should" | "REQUIRE" | "CHECK" | "is_expected" => true,
        _ => {
            word.split('_').any(|part| part.starts_with("assert"))
                || ["EXPECT_", "ASSERT_", "REQUIRE_", "CHECK_", "refute", "must_", "wont_"]
                    .iter()
                    .any(|it| word.starts_with(it))
        }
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
