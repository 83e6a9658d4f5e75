//! Finds the tests of JUnit 3, 4 and 5, and of the libraries that use the same annotations.

use std::ops::Range;

use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, TestState};
use crate::languages::braces::{
    Annotation, Body, Class, Dialect, Head, Method, Outline, tests_of_classes,
};
use crate::lexer::Tokens;

pub(super) const SKIPS: &[&str] = &[
    "assumeTrue(false",
    "assumeFalse(true",
    "Assume.assumeTrue(false",
    "Assumptions.assumeTrue(false",
    "Assumptions.assumeFalse(true",
    "Assumptions.abort(",
];

pub(super) const IDLE_WORDS: &[&str] = &[
    "Assert",
    "assertEquals",
    "Assertions",
    "assertNotEquals",
    "assertNotNull",
    "assertNull",
    "assertSame",
    "assertThat",
    "boolean",
    "final",
    "int",
    "isEqualTo",
    "isFalse",
    "isTrue",
    "out",
    "String",
    "System",
    "Unit",
    "val",
];

pub(super) fn find(file: &SourceFile<'_>, dialect: &Dialect, hollow: &HollowRules) -> Vec<Found> {
    let tokens = file.tokens;
    let outline = &Outline::read(tokens, dialect);
    let is_kotlin = dialect.function_word.is_some();
    let has_annotations = outline.methods.iter().any(|it| is_marked(&it.head));
    // JUnit makes an instance of an inner class only if it is `@Nested`.
    let is_reached = |class: &Class| {
        let is_inner = match is_kotlin {
            true => class.head.has_word(tokens, &["inner"]),
            false => class.outer.is_some() && !class.head.has_word(tokens, &["static", "record"]),
        };
        (!is_inner || class.head.annotation(&["Nested"]).is_some())
            && (is_kotlin || !class.head.has_word(tokens, &["private"]))
    };
    tests_of_classes(tokens, outline, |method, class| {
        let body = body_of(tokens, method);
        let is_junit_3 = !has_annotations
            && method.name.starts_with("test")
            && method.parameters.is_empty()
            && (is_kotlin || method.head.has_word(tokens, &["public"]))
            && outline.classes[class].bases.iter().any(|base| base.contains("Test"));
        let is_test = (is_marked(&method.head) || is_junit_3)
            && !method.head.has_word(tokens, &["private", "static"])
            && outline.outwards(class).take(1).all(is_reached);
        let mut heads = outline.outwards(class).map(|it| &it.head).chain([&method.head]);
        let state = match is_test {
            false => TestState::NotATest,
            true if heads.any(|head| is_disabled(tokens, head)) => TestState::Skipped,
            true => hollow.state_of(tokens, body.clone()),
        };
        (state, body)
    })
}

/// `@Test`, `@ParameterizedTest`, `@RepeatedTest` and the like.
fn is_marked(head: &Head) -> bool {
    let marks_test = |Annotation { name, .. }: &Annotation| {
        name.ends_with("Test") && !name.starts_with("Before") && !name.starts_with("After")
    };
    head.annotations.iter().any(marks_test)
        || head.annotation(&["TestFactory", "TestTemplate", "Theory", "Property"]).is_some()
}

fn is_disabled(tokens: &Tokens<'_>, head: &Head) -> bool {
    let enabled = head.annotation(&["Test"]).and_then(|it| it.argument(tokens, "enabled"));
    head.annotation(&["Disabled", "Ignore"]).is_some()
        || enabled.is_some_and(|at| tokens.is(at, "false"))
}

/// In Kotlin's `= runTest { … }`, the test is what the braces enclose.
fn body_of(tokens: &Tokens<'_>, method: &Method) -> Range<usize> {
    let body = method.body.tokens();
    let is_wrapped = matches!(method.body, Body::Expression(_))
        && tokens.get(body.start).is_some_and(|it| it.is_any(&["runTest", "runBlocking"]));
    let block = is_wrapped.then(|| tokens.find(body.clone(), "{")).flatten();
    block.filter(|&open| tokens.after(open) == body.end).map_or(body, |open| tokens.inside(open))
}
