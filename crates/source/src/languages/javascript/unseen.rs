//! The tests that a runner has and the finder does not see: those with computed titles, and those
//! that a function of the project declares.

use std::ops::Range;

use super::finder::{CASES, SUITES};
use super::titles::with_all_placeholders;
use crate::descriptor::report::Unseen;
use crate::finder::{Definition, TestState, fits_template, fixed_pieces};
use crate::lexer::{Syntax, Tokens};
use crate::limits::MAX_DEPTH;

/// What is called among tests, and declares none.
const DECLARES_NOTHING: [&str; 13] = [
    "after",
    "afterAll",
    "afterEach",
    "before",
    "beforeAll",
    "beforeEach",
    "setup",
    "teardown",
    "require",
    "for",
    "if",
    "while",
    "function",
];

pub(super) fn state(unseen: &Unseen<'_>, syntax: &Syntax) -> Option<TestState> {
    let tokens = &Tokens::new(unseen.source, syntax);
    let is_call = |at: usize, names: &[&str]| {
        tokens.get(at).is_some_and(|it| it.is_any(names))
            && !tokens.is_before(at, 1, ".")
            && tokens.is(at + 1, "(")
    };
    let has_plain_title = |at: usize| tokens.literal(at + 2).is_some() && tokens.is(at + 3, ",");
    let has_computed_suite = tokens.all().any(|at| is_call(at, &SUITES) && !has_plain_title(at));
    // Jest and Mocha join the titles with spaces.
    let cited = [unseen.scope, &[unseen.name.to_owned()]].concat().join(" ");
    let may_be_its_source = |test: &Definition| {
        let own = with_all_placeholders(&test.name);
        let mut ends = cited.match_indices(' ').map(|(at, _)| &cited[at + 1..]);
        let has_words = fixed_pieces(&own).iter().any(|it| it.contains(char::is_alphabetic));
        fits_template(&with_all_placeholders(&test.titles().join(" ")), &cited)
            || (has_computed_suite && has_words && ends.any(|end| fits_template(&own, end)))
    };
    let may_exist = unseen.tests().any(may_be_its_source)
        || tokens.all().any(|at| is_call(at, &CASES) && tokens.word(at + 2).is_some())
        || calls_a_helper(tokens, tokens.all(), 0);
    // A helper may give the file's own tests a suite around them.
    may_exist.then(|| unseen.state_by(|it| may_be_its_source(it) || it.name == unseen.name))
}

/// Whether a statement among the suites and tests of `block` calls some other function.
fn calls_a_helper(tokens: &Tokens<'_>, block: Range<usize>, depth: usize) -> bool {
    let start = block.start;
    let statement = |at: usize| {
        let Some(token) = tokens.get(at) else { return false };
        if token.is_any(&SUITES) {
            let arguments = tokens.inside(at + 1);
            let body = tokens.outermost(arguments).filter(|&at| tokens.is(at, "{")).last();
            return body.is_some_and(|at| calls_a_helper(tokens, tokens.inside(at), depth + 1));
        }
        if token.is("for") {
            return calls_a_helper(tokens, tokens.inside(tokens.after(at + 1)), depth + 1);
        }
        let opens = at == start || token.indent.is_some() || tokens.is_before(at, 1, ";");
        // ESLint's `RuleTester` and its like declare tests from a method called `run`.
        let is_call =
            tokens.is(at + 1, "(") || (tokens.is(at + 1, ".") && tokens.is(at + 2, "run"));
        opens
            && is_call
            && tokens.word(at).is_some()
            && !token.is_any(&CASES)
            && !token.is_any(&DECLARES_NOTHING)
    };
    depth < MAX_DEPTH && tokens.outermost(block).any(statement)
}
