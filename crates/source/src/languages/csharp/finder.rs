//! Finds the tests of xUnit, NUnit and MSTest.

use crate::descriptor::SourceFile;
use crate::finder::{Found, HollowRules, StatementEnd, TestState};
use crate::languages::braces::{
    Annotation, Dialect, Head, Outline, by_semicolons, tests_of_classes,
};
use crate::lexer::{Quirk, Quote, Syntax, Tokens};

pub(crate) const SYNTAX: Syntax = Syntax {
    quotes: &[
        Quote::verbatim("\"\"\"\""),
        Quote::verbatim("$\"\"\"").until("\"\"\""),
        Quote::verbatim("\"\"\""),
        Quote::verbatim("@$\"").until("\""),
        Quote::verbatim("$@\"").until("\""),
        Quote::verbatim("@\"").until("\""),
        Quote::new("$\"").until("\"").with_code(&["{"]),
        Quote::DOUBLE,
    ],
    quirks: &[Quirk::Characters, Quirk::Preprocessor],
    ..Syntax::C_LIKE
};

pub(super) const DIALECT: Dialect = Dialect {
    split: by_semicolons,
    class_words: &["class", "interface", "struct", "record"],
    function_word: None,
};

const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::Semicolon,
    skips: &["Assert.Ignore(", "Assert.Inconclusive(", "Assert.Skip(", "Skip.If(true"],
    failures: &["Assert.Fail(", "thrownewNotImplementedException"],
    short_circuits: &["Assert.True(true||", "Assert.IsTrue(true||"],
    early_returns: &["if(true)return", "if(true){return", "Assert.Pass("],
    idle_words: &[
        "AreEqual",
        "Assert",
        "Be",
        "BeTrue",
        "CompletedTask",
        "Console",
        "Equal",
        "EqualTo",
        "int",
        "Is",
        "IsFalse",
        "IsTrue",
        "Should",
        "string",
        "Task",
        "That",
        "WriteLine",
    ],
};

pub(super) fn find(file: &SourceFile<'_>) -> Vec<Found> {
    let tokens = file.tokens;
    let outline = &Outline::read(tokens, &DIALECT);
    tests_of_classes(tokens, outline, |method, class| {
        let body = method.body.tokens();
        let mut marks = method.head.annotations.iter().filter(|it| marks_test(&it.name)).peekable();
        let is_ignored = |head: &Head| head.annotation(&["Ignore", "Explicit"]).is_some();
        let state = if marks.peek().is_none() {
            TestState::NotATest
        } else if marks.all(|mark| skips(tokens, mark))
            || is_ignored(&method.head)
            || is_ignored(&outline.classes[class].head)
        {
            TestState::Skipped
        } else {
            HOLLOW.state_of(tokens, body.clone())
        };
        (state, body)
    })
}

/// Projects derive attributes of their own, such as `[WindowsFact]`.
fn marks_test(attribute: &str) -> bool {
    ["Fact", "Theory", "TestMethod"].iter().any(|end| attribute.ends_with(end))
        || ["Test", "TestCase", "TestCaseSource"].contains(&attribute)
}

/// `Skip = "why"` without a condition.
fn skips(tokens: &Tokens<'_>, mark: &Annotation) -> bool {
    let argument = |key: &&str| mark.argument(tokens, key);
    ["Skip", "Ignore"].iter().filter_map(argument).any(|at| tokens.literal(at).is_some())
        && ["SkipWhen", "SkipUnless"].iter().find_map(argument).is_none()
}
