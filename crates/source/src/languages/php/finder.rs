//! Finds PHPUnit's tests: public methods named `test…`, or marked with `@test` or `#[Test]`.

use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, StatementEnd, TestState};
use crate::languages::braces::{Class, Dialect, Method, Outline, by_semicolons};
use crate::lexer::{Quirk, Quote, Syntax};

pub(crate) const SYNTAX: Syntax = Syntax {
    line_comments: &["//", "#"],
    quotes: &[Quote::LONG_DOUBLE.with_code(&["{"]), Quote::LONG_SINGLE, Quote::multiline("`")],
    quirks: &[Quirk::Php, Quirk::SpacedHeredocs],
    ..Syntax::C_LIKE
};

pub(super) const DIALECT: Dialect = Dialect {
    split: by_semicolons,
    class_words: &["class", "trait", "enum"],
    function_word: Some("function"),
};

const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::Semicolon,
    skips: &["$this->markTest", "self::markTest", "static::markTest"],
    failures: &["$this->fail(", "self::fail(", "static::fail("],
    short_circuits: &["$this->assertTrue(true||", "self::assertTrue(true||"],
    early_returns: &["if(true)return", "if(true){return"],
    idle_words: &[
        "$this",
        "addToAssertionCount",
        "assertEquals",
        "assertNotNull",
        "assertNull",
        "assertSame",
        "echo",
        "expectNotToPerformAssertions",
        "static",
    ],
};

/// A report has an inherited test under the file that defines it, so those of abstract classes and
/// traits are found too.
pub(super) fn find(file: &SourceFile<'_>) -> Vec<Found> {
    let tokens = file.tokens;
    let Outline { classes, methods } = Outline::read(tokens, &DIALECT);
    let may_be_case = |class: &Class| {
        let names = || class.bases.iter().chain([&class.name]);
        class.head.has_word(tokens, &["trait"])
            || (!class.bases.is_empty() && names().any(|name| name.contains("Test")))
    };
    let found = methods.into_iter().filter_map(|method| {
        let class = &classes[method.class?];
        let is_test = may_be_case(class)
            && !method.head.has_word(tokens, &["private", "protected"])
            && (method.name.starts_with("test")
                || method.head.annotation(&["Test"]).is_some()
                || has_test_tag(file, &method));
        let body = method.body.tokens();
        let state =
            if is_test { HOLLOW.state_of(tokens, body.clone()) } else { TestState::NotATest };
        Some(Found::new(class.scope.clone(), method.name, state, body))
    });
    found.collect()
}

/// Whether the last doc comment before the method's name has `@test`.
fn has_test_tag(file: &SourceFile<'_>, method: &Method) -> bool {
    let start = file.token_bytes(method.head.start.saturating_sub(1)).end;
    let before = file.bytes.get(start..file.token_bytes(method.name_at).start).unwrap_or_default();
    let before = String::from_utf8_lossy(before);
    let comment = before.rsplit_once("/**").and_then(|(_, rest)| rest.split_once("*/"));
    comment
        .is_some_and(|(text, _)| text.split([' ', '\t', '\r', '\n', '*']).any(|it| it == "@test"))
}
