//! Finds hollow tests: those whose body could never fail for a reason that concerns the code.
//!
//! In doubt a test counts as real, since calling an honest test hollow would hold up honest work.

use std::ops::Range;

use super::definition::TestState;
use crate::lexer::{Token, TokenKind, Tokens};

/// How one language writes the statements that make a test skipped or hollow.
///
/// A statement is given by its start, as [`Tokens::code`] spells it: without blanks, and with `""`
/// for each literal.
pub(crate) struct HollowRules {
    pub(crate) statement_end: StatementEnd,
    /// Statements that end a test as skipped.
    pub(crate) skips: &'static [&'static str],
    /// Statements that always fail. Before any real work, they stand for a test not yet written.
    pub(crate) failures: &'static [&'static str],
    /// Assertions that hold before they reach the code, such as `assert(true || …)`.
    pub(crate) short_circuits: &'static [&'static str],
    /// Statements after which nothing runs, such as `if true { return }`.
    pub(crate) early_returns: &'static [&'static str],
    /// The language's own additions to [`IDLE_WORDS`].
    pub(crate) idle_words: &'static [&'static str],
}

/// Words that assert, print or do nothing in several languages. A statement that has only such
/// words and literals tests nothing.
const IDLE_WORDS: &[&str] = &[
    "assert",
    "assert_eq",
    "assertEqual",
    "assertFalse",
    "assertTrue",
    "await",
    "be",
    "bool",
    "const",
    "equal",
    "expect",
    "false",
    "False",
    "is",
    "let",
    "log",
    "nil",
    "None",
    "not",
    "null",
    "ok",
    "pass",
    "print",
    "println",
    "require",
    "return",
    "self",
    "t",
    "to",
    "true",
    "True",
    "var",
    "_",
];

/// Idle words that people also name their own helpers.
const HELPER_NAMES: [&str; 11] =
    ["resolve", "assertions", "t", "ok", "log", "equal", "to", "be", "require", "Equal", "Log"];

/// A longer statement counts as real work. Without a bound, nested tests would each read it again.
const MAX_IDLE_TOKENS: usize = 100;

/// What ends a statement.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StatementEnd {
    Semicolon,
    SemicolonOrLine,
}

impl HollowRules {
    /// Whether the test with this body runs, skips itself, or is hollow.
    pub(crate) fn state_of(&self, tokens: &Tokens<'_>, body: Range<usize>) -> TestState {
        let by_line = self.statement_end == StatementEnd::SemicolonOrLine;
        let mut does_something = false;
        // The variables that hold a literal: asserting one of them is asserting the literal.
        let mut constants = Vec::new();
        let statements = statements(tokens, body, by_line);
        // Imports alone test that names are exported; before anything else they are preparation.
        let is_import = |statement: &Range<usize>| {
            !by_line
                && tokens.is(statement.start, "use")
                && tokens.word(statement.start + 1).is_some()
        };
        let only_imports = statements.iter().all(|s| is_import(s) && !tokens.is(s.end - 1, "*"));
        for (number, statement) in statements.iter().enumerate() {
            if is_import(statement) && !only_imports {
                continue;
            }
            let code = tokens.code(statement.clone());
            let is_among = |starts: &[&str]| starts.iter().any(|start| code.starts_with(start));
            if is_among(self.early_returns) {
                break;
            }
            if is_among(self.skips) {
                return TestState::Skipped;
            }
            if is_unwritten(&code) || ends_a_stub(tokens, statement.clone()) {
                return TestState::Hollow;
            }
            // After real work, a closing `panic!` is how a test says "nothing above returned".
            if !does_something && is_among(self.failures) {
                return TestState::Hollow;
            }
            let cannot_fail = never_runs(tokens, statement.clone())
                || is_among(self.short_circuits)
                || swallows_failures(tokens, &statements, number);
            if !does_something && !cannot_fail {
                let statement =
                    &Vec::from_iter(tokens.iter(statement.clone()).take(MAX_IDLE_TOKENS + 1));
                let declared = declared_name(statement);
                constants.extend(declared.filter(|_| constants.len() < MAX_IDLE_TOKENS));
                does_something = !is_idle(statement, self.idle_words, &constants);
            }
            if tokens.is(statement.start, "return") {
                break;
            }
        }
        if does_something { TestState::Runs } else { TestState::Hollow }
    }
}

/// The statements that always run: those inside a block or an indented suite are part of another.
fn statements(tokens: &Tokens<'_>, body: Range<usize>, by_line: bool) -> Vec<Range<usize>> {
    let margin = tokens.get(body.start).and_then(|first| first.indent).unwrap_or(usize::MAX);
    let mut statements = Vec::new();
    let mut start = body.start;
    let mut nested = false;
    let mut add = |statement: Range<usize>| {
        statements.extend(Some(statement).filter(|statement| !statement.is_empty()));
    };
    for index in tokens.outermost(body.clone()) {
        if let Some(indent) = tokens.get(index).and_then(|token| token.indent).filter(|_| by_line) {
            nested = indent > margin || (index > start && tokens.is(index - 1, ":"));
            if !nested {
                add(start..index);
                start = index;
            }
        }
        // Rust needs no `;` between a block and the next statement.
        if !by_line && index > start && tokens.is(index - 1, "}") && tokens.is(index + 1, "!") {
            add(start..index);
            start = index;
        }
        if tokens.is(index, ";") && !nested {
            add(start..index);
            start = index + 1;
        }
    }
    add(start..body.end);
    statements
}

/// Whether `code` is `todo!()`, also in a block of its own or as a variable's value.
fn is_unwritten(code: &str) -> bool {
    let value = code.split_once('=').filter(|_| code.starts_with("let")).map_or(code, |(_, v)| v);
    let value = value.trim_start_matches('{');
    let name = value.trim_start_matches("std::").trim_start_matches("core::");
    name.starts_with("todo!") || name.starts_with("unimplemented!")
}

/// Whether this is the last line of what `spec stubs` writes. While it is there, the code before it
/// proves nothing.
fn ends_a_stub(tokens: &Tokens<'_>, statement: Range<usize>) -> bool {
    let says_so = |token: Token<'_>| {
        token.kind == TokenKind::Literal && token.text.ends_with(b"has no test yet")
    };
    tokens.get(statement.start).is_some_and(|first| first.is_any(&["raise", "throw", "t", "FAIL"]))
        && tokens.iter(statement).take(MAX_IDLE_TOKENS).any(says_so)
}

/// Whether `statements[at]` is part of a `try` whose one handler takes anything and does nothing.
fn swallows_failures(tokens: &Tokens<'_>, statements: &[Range<usize>], at: usize) -> bool {
    let opens = |at: usize, word| statements.get(at).is_some_and(|s| tokens.is(s.start, word));
    let is_silent = |at: usize| {
        let handlers = ["except:pass", "exceptException:pass", "exceptBaseException:pass"];
        opens(at, "except") && handlers.contains(&&*tokens.code(statements[at].clone()))
    };
    let statement = &statements[at];
    let catch = tokens.after(statement.start + 1);
    let is_empty_catch = tokens.is(catch, "catch")
        && catch < statement.end
        && tokens.outermost(catch..statement.end).count() <= 3
        && tokens.is(statement.end - 2, "{")
        && catches_assertions(tokens, catch + 1);
    is_silent(at) || (opens(at, "try") && (is_silent(at + 1) || is_empty_catch))
}

/// Whether the `catch` that goes on at `at` takes a failed assertion too. With a narrower type,
/// `try { f(); fail(); } catch (Refused e) {}` is an honest test.
fn catches_assertions(tokens: &Tokens<'_>, at: usize) -> bool {
    let caught = if tokens.is(at, "(") { tokens.inside(at) } else { 0..0 };
    let mut all = tokens.iter(caught.clone());
    let has_type =
        all.any(|it| it.is_any(&[".", "&"]) || it.text.first().is_some_and(u8::is_ascii_uppercase));
    !has_type || tokens.iter(caught).any(|it| it.is_any(&["Throwable", "AssertionError"]))
}

/// Whether `statement` is `if false { … }` with no `else`.
fn never_runs(tokens: &Tokens<'_>, statement: Range<usize>) -> bool {
    let start = statement.start;
    let mut outermost = tokens.outermost(statement.clone());
    match tokens.code(start..tokens.after(start + 1)).as_str() {
        "iffalse" | "if(false)" => outermost.count() == 3,
        "ifFalse" => tokens.is(start + 2, ":") && !outermost.any(|at| tokens.is(at, "else")),
        _ => false,
    }
}

/// The `x` of `let x = …`, `x = …` or `x := …`.
fn declared_name<'a>(statement: &[Token<'a>]) -> Option<&'a [u8]> {
    const KEYWORDS: &[&str] =
        &["let", "mut", "const", "var", "val", "final", "auto", "int", "bool", "boolean"];
    let at = statement.iter().position(|token| !token.is_any(KEYWORDS))?;
    let name = statement.get(at).filter(|name| name.kind == TokenKind::Word)?;
    let assigns = statement.get(at + 1)?.is_any(&["=", ":"]) && !statement.get(at + 2)?.is("=");
    // `x = x` reads something from outside the test.
    let reads_itself = statement[at + 1..].iter().any(|token| token.text == name.text);
    (assigns && !reads_itself).then_some(name.text)
}

/// Whether `statement` touches nothing but idle words, literals and the variables in `constants`.
fn is_idle(statement: &[Token<'_>], idle_words: &[&str], constants: &[&[u8]]) -> bool {
    if statement.len() > MAX_IDLE_TOKENS {
        return false;
    }
    let is_own = |token: &Token<'_>| {
        token.kind == TokenKind::Word
            && !token.is_any(IDLE_WORDS)
            && !token.is_any(idle_words)
            && !constants.contains(&token.text)
    };
    let own: Vec<usize> =
        (0..statement.len()).filter(|&at| is_own(&statement[at])).take(3).collect();
    let stands_alone =
        |at: usize| statement.get(at + 1).is_none_or(|next| next.is_any(&[",", ")", "=", "is"]));
    let names_nothing = match own[..] {
        [] => true,
        // `assert_eq!(x, x)`
        [left, right] => {
            statement[left].text == statement[right].text
                && stands_alone(left)
                && stands_alone(right)
        }
        _ => false,
    };
    names_nothing && !(0..statement.len()).any(|at| computes(statement, at))
}

/// Whether the token at `at` is an operator, an index or the call of a helper.
fn computes(statement: &[Token<'_>], at: usize) -> bool {
    let token = &statement[at];
    let follows = |back: usize, codes: &[&str]| {
        at.checked_sub(back).is_some_and(|before| statement[before].is_any(codes))
    };
    let called = statement.get(at + 1).is_some_and(|next| next.is_any(&["(", "!"]))
        && (!follows(1, &["."]) || follows(2, &["self", "this"]));
    // Jest's `expect` is nothing without a matcher after it.
    let bare_expect = at == 0 && token.is("expect") && !statement.iter().any(|token| token.is("."));
    // PHP's `$this->` is no arithmetic.
    let is_arrow = (token.is("-")
        && follows(1, &["$this"])
        && statement.get(at + 1).is_some_and(|it| it.is(">")))
        || (token.is(">") && follows(2, &["$this"]));
    // Kotlin and PHP put the value of `$name` into a string.
    let has_variable = token.kind == TokenKind::Literal
        && token.text.windows(2).any(|pair| pair[0] == b'$' && pair[1].is_ascii_alphabetic());
    (token.is_any(&["+", "-", "*", "/", "%", "<", ">", "&", "|", "^", "~"]) && !is_arrow)
        || has_variable
        || (token.is("[") && follows(1, &["]", ")"]))
        || (called && (token.is_any(&HELPER_NAMES) || bare_expect))
}
