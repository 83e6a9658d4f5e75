//! Finds the tests that the macros of GoogleTest, Catch2 and doctest define.

use std::ops::Range;

use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, Scope, StatementEnd, TestState};
use crate::languages::braces::end_of_directive;
use crate::languages::titles::unescaped;
use crate::lexer::{Quirk, Quote, Syntax, Tokens};

pub(super) const EXTENSIONS: &[&str] = &["cc", "cpp", "cxx", "h", "hh", "hpp", "hxx"];

pub(crate) const SYNTAX: Syntax = Syntax {
    quotes: &[Quote::DOUBLE],
    quirks: &[Quirk::Characters, Quirk::CppRawStrings, Quirk::Preprocessor],
    ..Syntax::C_LIKE
};

const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::Semicolon,
    skips: &["GTEST_SKIP(", "SKIP("],
    failures: &["FAIL(", "GTEST_FAIL(", "ADD_FAILURE("],
    short_circuits: &["EXPECT_TRUE(true||", "ASSERT_TRUE(true||"],
    early_returns: &["if(true)return", "if(true){return"],
    idle_words: &[
        "ASSERT_EQ",
        "ASSERT_FALSE",
        "ASSERT_TRUE",
        "auto",
        "CHECK",
        "CHECK_FALSE",
        "EXPECT_EQ",
        "EXPECT_FALSE",
        "EXPECT_NE",
        "EXPECT_TRUE",
        "int",
        "REQUIRE",
        "REQUIRE_FALSE",
        "SUCCEED",
    ],
};

const GOOGLE_TEST: &[&str] =
    &["TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P", "GTEST_TEST", "GTEST_TEST_F"];
/// The tags of Catch2's tests that are hidden, or that may fail.
const NOT_COUNTED: [&str; 4] = ["[.", "[!hide]", "[!shouldfail]", "[!mayfail]"];

/// Macros are looked for at any depth, since `#if` can leave braces unpaired.
pub(super) fn find(file: &SourceFile<'_>) -> Vec<Found> {
    let tokens = file.tokens;
    let mut found = Vec::new();
    // How many `#if` are open, from an `#if 0` inwards.
    let mut unbuilt = 0_usize;
    let mut at = 0;
    while at < tokens.all().end {
        if let Some(end) = end_of_directive(tokens, at) {
            unbuilt = match tokens.code(at + 1..end).as_str() {
                "if0" | "iffalse" => unbuilt + 1,
                other if unbuilt > 0 && other.starts_with("if") => unbuilt + 1,
                "endif" => unbuilt.saturating_sub(1),
                other if unbuilt == 1 && other.starts_with("el") => 0,
                _ => unbuilt,
            };
            at = end;
        } else if let Some(mut test) = test_at(tokens, at) {
            if unbuilt > 0 {
                test.definition.state = TestState::Skipped;
            }
            at = test.body.end;
            found.push(test);
        } else {
            at += 1;
        }
    }
    found
}

fn test_at(tokens: &Tokens<'_>, at: usize) -> Option<Found> {
    let open = tokens.after(at + 1);
    if !tokens.is(at + 1, "(") || !tokens.is(open, "{") {
        return None;
    }
    let arguments = || tokens.split(tokens.inside(at + 1), ",");
    let (scope, name, is_skipped) = if tokens.get(at)?.is_any(GOOGLE_TEST) {
        let [suite, name] = &arguments()[..] else { return None };
        let (suite, name) = (tokens.word(suite.start)?, tokens.word(name.start)?);
        let is_disabled = [&suite, &name].iter().any(|it| it.starts_with("DISABLED_"));
        (Scope::default().inner(&suite), name, is_disabled)
    } else {
        let word = tokens.word(at)?;
        let kind = word.trim_start_matches("CATCH_").trim_start_matches("DOCTEST_");
        let prefix = match kind {
            "SCENARIO" | "SCENARIO_METHOD" => "Scenario: ",
            _ if kind.starts_with("TEST_CASE") => "",
            _ if kind.starts_with("TEMPLATE_") && kind.contains("TEST_CASE") => "",
            _ => return None,
        };
        let mut texts = arguments().into_iter().filter_map(|it| text(tokens, it));
        let title = format!("{prefix}{}", texts.next()?);
        let tags = texts.next().unwrap_or_default();
        (Scope::default(), title, NOT_COUNTED.iter().any(|tag| tags.contains(tag)))
    };
    let body = tokens.inside(open);
    let state = if is_skipped { TestState::Skipped } else { HOLLOW.state_of(tokens, body.clone()) };
    Some(Found::new(scope, name, state, body))
}

/// The literals with which an argument starts, joined as the compiler joins them.
fn text(tokens: &Tokens<'_>, argument: Range<usize>) -> Option<String> {
    let text = String::from_iter(argument.map_while(|at| tokens.literal(at)));
    Some(unescaped(&text)).filter(|text| !text.is_empty())
}
