//! What a test's source says about it: which names it uses, and whether it asserts anything.

use std::collections::HashSet;
use std::ops::Range;

use crate::compare::starts_assertion;
use crate::descriptor::{Language, SourceFile};
use crate::languages::parse;
use crate::lexer::{TokenKind, Tokens};
use crate::path::RepoPath;

/// A name with one of these words in it may be that of a helper that asserts.
const CHECKING_WORDS: [&str; 10] = [
    "check", "compare", "ensure", "expect", "fail", "must", "should", "snapshot", "throws",
    "verify",
];
/// How far before a body its attributes are looked for, in tokens.
const MAX_HEAD: usize = 60;

/// One test, with the functions of its own file that it calls.
pub struct TestSource {
    /// Its words, and its strings, since `hasattr(shop, "lock")` names a function too.
    pub names: HashSet<String>,
    /// Whether it may assert something. If not, only a crash can make it fail.
    pub asserts: bool,
}

impl TestSource {
    /// Reads the test with this scope and name. `None` if the file does not show its body.
    /// `is_product` says which of the file's functions are no helpers.
    pub fn read(
        path: &RepoPath,
        bytes: &[u8],
        (scope, name): (&[String], &str),
        is_product: &dyn Fn(&str) -> bool,
    ) -> Option<Self> {
        let wrong_code = &Language::of(path)?.wrong_code;
        let (tokens, found) = parse(path, bytes)?;
        let tokens = &tokens;
        let mut tests = found.iter().filter(|it| !it.body.is_empty());
        let body = tests
            .find(|it| it.definition.scope == scope && it.definition.name == name)?
            .body
            .clone();
        let mut helpers = (wrong_code.functions)(&SourceFile { path, bytes, tokens }, &[]);
        // A function within another test is out of reach, whatever its name.
        let is_in_test = |at| found.iter().any(|it| it.is_test() && it.body.contains(&at));
        helpers.retain(|helper| !is_product(&helper.name) && !is_in_test(helper.tokens.start));
        let mut test = Self { names: HashSet::new(), asserts: expects_panic(tokens, &body) };
        let mut pending = vec![body];
        while let Some(range) = pending.pop() {
            for (at, token) in range.clone().zip(tokens.iter(range)) {
                let word = token.string();
                if token.kind == TokenKind::Word && is_product(&word) {
                    test.names.insert(word);
                    continue;
                }
                test.asserts |= starts_assertion(tokens, at)
                    || (wrong_code.is_assertion)(tokens, at)
                    || (token.kind == TokenKind::Word && sounds_like_a_check(&word));
                if token.kind != TokenKind::Mark && test.names.insert(word.clone()) {
                    pending
                        .extend(helpers.extract_if(.., |it| it.name == word).map(|it| it.tokens));
                }
            }
        }
        Some(test)
    }
}

/// Whether the test has Rust's `#[should_panic]`.
fn expects_panic(tokens: &Tokens<'_>, body: &Range<usize>) -> bool {
    let head = tokens.iter(body.start.saturating_sub(MAX_HEAD)..body.start).rev();
    head.take_while(|token| !token.is("}")).any(|token| token.is("should_panic"))
}

fn sounds_like_a_check(name: &str) -> bool {
    let with_breaks = name
        .chars()
        .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    String::from_iter(with_breaks)
        .split('_')
        .any(|word| CHECKING_WORDS.contains(&word) || word.starts_with("assert"))
}
