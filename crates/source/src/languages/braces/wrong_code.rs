//! Empties methods, given the values that their language has for them.

use std::ops::Range;

use super::declarations::{Body, Method};
use crate::descriptor::{Function, Rewrite, SourceFile, Splice, WrongCode};
use crate::lexer::Tokens;

/// All but how functions are found.
pub(crate) const WRONG_CODE: WrongCode = WrongCode {
    functions: |_, _| Vec::new(),
    test_code: |_| Vec::new(),
    condition,
    negation: "!(",
    opposites: &[("true", "false"), ("false", "true"), ("&&", "||"), ("||", "&&")],
    is_assertion: |_, _| false,
    select_tests: |_| None,
};

fn condition(tokens: &Tokens<'_>, at: usize) -> Option<Range<usize>> {
    let is_if = tokens.is(at, "if") || tokens.is(at, "elseif");
    (is_if && tokens.is(at + 1, "(") && !tokens.is_before(at, 1, "#"))
        .then(|| tokens.inside(at + 1))
}

/// What a method can return in place of its own result.
pub(crate) enum Values {
    /// It returns nothing.
    Nothing,
    /// A harmless value, and another.
    Two(String, String),
    One(String),
    /// No value can be made, so it throws this one.
    Throws(&'static str),
}

impl Values {
    pub(crate) fn two(harmless: &str, other: &str) -> Self {
        Self::Two(harmless.to_owned(), other.to_owned())
    }
}

/// The name of the type that a method has before its own, or the mark with which that type ends;
/// and the tokens of that type's arguments.
pub(crate) fn return_type(tokens: &Tokens<'_>, method: &Method) -> Option<(String, Range<usize>)> {
    let (mut words, mut end) = (&method.head.words[..], method.name_at);
    // C#'s `void IDisposable.Dispose()`
    while let [rest @ .., interface, dot] = words
        && tokens.is(*dot, ".")
    {
        (words, end) = (rest, *interface);
    }
    let last = *words.last()?;
    let arguments = if tokens.is(last + 1, "<") { last + 2..end - 1 } else { 0..0 };
    Some((tokens.get(last)?.string(), arguments))
}

/// `method` with the edits that make it end with `values`. `skip` gives the edits that put one of
/// them before a body. `None` if the body is empty already.
pub(crate) fn emptied(
    method: &Method,
    values: Values,
    skip: &dyn Fn(&Exit<'_>) -> Vec<Splice>,
) -> Option<Function> {
    let returning = |value: &str| vec![Rewrite::returning(value, skip(&Exit::Return(value)))];
    let body = Some(method.body.tokens()).filter(|body| !body.is_empty())?;
    let is_block = matches!(method.body, Body::Block(_));
    let mut function = Function {
        name: method.name.clone(),
        tokens: method.name_at..body.end + usize::from(is_block),
        harmless: Vec::new(),
        other: Vec::new(),
        panic: None,
    };
    match values {
        Values::Nothing => function.harmless = returning(""),
        Values::One(value) => function.harmless = returning(&value),
        Values::Two(harmless, other) => {
            (function.harmless, function.other) = (returning(&harmless), returning(&other));
        }
        Values::Throws(error) => {
            let splices = skip(&Exit::Throw(error));
            function.panic = Some(Rewrite { effect: "throws".into(), splices });
        }
    }
    Some(function)
}

/// How an emptied method ends.
pub(crate) enum Exit<'a> {
    /// With this value, which is empty if it has none.
    Return(&'a str),
    Throw(&'a str),
}

impl Exit<'_> {
    /// As a statement, without its semicolon.
    pub(crate) fn statement(&self) -> String {
        match self {
            Self::Return(value) => format!("return {value}").trim_end().to_owned(),
            Self::Throw(error) => format!("throw {error}"),
        }
    }

    /// As an expression, in a language where `throw` is one.
    pub(crate) fn expression(&self) -> String {
        match self {
            Self::Return(value) => (*value).to_owned(),
            Self::Throw(_) => self.statement(),
        }
    }

    /// Puts it first in a block. The `if` keeps compilers from refusing the rest as unreachable.
    pub(crate) fn before_block(&self, file: &SourceFile<'_>, block: &Body) -> Vec<Splice> {
        let statement = format!("if (true) {{ {}; }}", self.statement());
        vec![file.statement_after(block.tokens().start - 1, &statement)]
    }
}
