//! The body of each test as a list of tokens, by which a test is recognised after a rename or an
//! edit.

use std::ops::Range;

use crate::finder::{Definition, Found};
use crate::languages::parse;
use crate::lexer::Tokens;
use crate::path::RepoPath;

/// Tests nest, so without a bound a file's bodies could be many times its size.
const MAX_TOKENS: usize = 5000;

/// The file's tests, each with its body. A test that a macro or a table generates has an empty one.
pub fn tests_with_bodies(path: &RepoPath, source: &[u8]) -> Vec<(Definition, Vec<String>)> {
    let Some((tokens, found)) = parse(path, source) else { return Vec::new() };
    let tests = found.into_iter().filter(Found::is_test);
    tests.map(|test| (test.definition, words(&tokens, test.body))).collect()
}

/// The body of the file's test that has exactly this scope and name.
pub fn test_body(
    path: &RepoPath,
    source: &[u8],
    scope: &[String],
    name: &str,
) -> Option<Vec<String>> {
    let (tokens, found) = parse(path, source)?;
    let mut tests = found.into_iter().filter(Found::is_test);
    let test = tests.find(|test| test.definition.scope == scope && test.definition.name == name)?;
    Some(words(&tokens, test.body))
}

fn words(tokens: &Tokens<'_>, body: Range<usize>) -> Vec<String> {
    let body = tokens.iter(body).take(MAX_TOKENS);
    // A formatter adds and removes these at will.
    body.filter(|token| !token.is_any(&[",", ";"])).map(|token| token.string()).collect()
}
