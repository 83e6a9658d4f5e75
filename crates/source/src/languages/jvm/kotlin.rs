//! Kotlin's syntax, and the values that its emptied functions return.

use std::ops::Range;

use super::finder::{IDLE_WORDS, SKIPS};
use crate::descriptor::{Function, SourceFile, Splice};
use crate::finder::{HollowRules, StatementEnd};
use crate::languages::braces::{Body, Dialect, Method, Outline, Values, emptied};
use crate::lexer::{Quirk, Quote, Syntax, Tokens};

pub(crate) const SYNTAX: Syntax = Syntax {
    quotes: &[Quote::TRIPLE_DOUBLE.raw(), Quote::DOUBLE.with_code(&["${"]), Quote::new("`").raw()],
    quirks: &[Quirk::Characters, Quirk::NestedComments],
    ..Syntax::C_LIKE
};

pub(super) const DIALECT: Dialect =
    Dialect { split, class_words: &["class", "interface", "object"], function_word: Some("fun") };

pub(super) const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::SemicolonOrLine,
    skips: SKIPS,
    failures: &["fail(", "Assertions.fail(", "TODO(", "error(", "throwNotImplementedError"],
    short_circuits: &["assertTrue(true||", "assert(true||"],
    early_returns: &["if(true)return", "if(true){return"],
    idle_words: IDLE_WORDS,
};

const KEYWORDS: &[&str] = &[
    "fun",
    "val",
    "var",
    "class",
    "interface",
    "object",
    "init",
    "package",
    "import",
    "typealias",
];
const MODIFIERS: &str = "@ public private protected internal open abstract final override inner \
                         data enum sealed value annotation companion suspend inline operator infix \
                         tailrec external lateinit const expect actual";

/// No mark ends a declaration. The next starts with a keyword, or with a modifier before one.
fn split(tokens: &Tokens<'_>, range: Range<usize>) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    let mut start = range.start;
    let mut has_keyword = false;
    for at in tokens.outermost(range.clone()) {
        let Some(token) = tokens.get(at) else { break };
        let follows = |marks: &[&str]| marks.iter().any(|mark| tokens.is_before(at, 1, mark));
        let is_keyword = token.is_any(KEYWORDS) && !follows(&[":", "."]);
        let is_first = (token.indent.is_some() || follows(&[";", "}"])) && !follows(&["="]);
        if has_keyword && is_first && (is_keyword || MODIFIERS.split(' ').any(|it| token.is(it))) {
            all.push(start..at);
            (start, has_keyword) = (at, false);
        }
        // `class A @Inject constructor(…) {` may be spread over lines.
        let is_bare_class = |it: &mut Range<usize>| {
            tokens.find(it.clone(), "class").is_some() && tokens.find(it.clone(), "{").is_none()
        };
        if token.is("constructor") && !has_keyword {
            start = all.pop_if(is_bare_class).map_or(start, |class| class.start);
            has_keyword = true;
        }
        // The entries of an enum end with a semicolon.
        has_keyword |= is_keyword || token.is(";");
    }
    all.push(start..range.end);
    all
}

pub(super) fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let function =
        |method: &Method| {
            emptied(method, values(file.tokens, method), &|exit| match &method.body {
                Body::Block(body) => {
                    vec![file.statement_after(
                        body.start - 1,
                        &format!("if (true) {};", exit.statement()),
                    )]
                }
                Body::Expression(body) => {
                    let value = Some(exit.expression()).filter(|value| !value.is_empty());
                    let text = format!(" if (true) {} else", value.as_deref().unwrap_or("Unit"));
                    vec![Splice::insert(file.token_bytes(body.start - 1).end, text)]
                }
            })
        };
    Outline::read(file.tokens, &DIALECT).methods.iter().filter_map(function).collect()
}

fn values(tokens: &Tokens<'_>, method: &Method) -> Values {
    let written = tokens.code(method.tail.clone());
    let of = match (written.strip_prefix(':'), &method.body) {
        (Some(of), _) => of,
        (None, Body::Block(_)) => "Unit",
        (None, Body::Expression(body)) => inferred(tokens, body),
    };
    let is_nullable = of.ends_with('?');
    let values = match of.split(['<', '?']).next().filter(|_| !of.contains("->")) {
        Some("Unit") if !is_nullable => return Values::Nothing,
        Some("Boolean") => ("false", "true"),
        Some("Int" | "Short" | "Byte") => ("0", "1"),
        Some("Long") => ("0L", "1L"),
        Some("Float") => ("0f", "1f"),
        Some("Double") => ("0.0", "1.0"),
        Some("String" | "CharSequence" | "Any") => ("\"\"", "\"wrong\""),
        Some("List" | "MutableList" | "Collection" | "Iterable") => ("mutableListOf()", ""),
        Some("Set" | "MutableSet") => ("mutableSetOf()", ""),
        Some("Map" | "MutableMap") => ("mutableMapOf()", ""),
        _ if is_nullable => ("null", ""),
        _ => return Values::Throws("Error()"),
    };
    match values {
        (harmless, "") => Values::One(harmless.into()),
        (_, other) if is_nullable => Values::two("null", other),
        (harmless, other) => Values::two(harmless, other),
    }
}

/// The type of an expression, where a look at its operators shows it. Else empty.
fn inferred(tokens: &Tokens<'_>, body: &Range<usize>) -> &'static str {
    let outermost = || tokens.outermost(body.clone());
    let compares = |at: usize| {
        let is_spaced = !tokens.touches_previous(at) && !tokens.touches_previous(at + 1);
        ["==", "!=", "<=", ">=", "&&", "||"].contains(&tokens.code(at..at + 2).as_str())
            || (is_spaced && tokens.get(at).is_some_and(|it| it.is_any(&["<", ">", "is", "in"])))
    };
    if outermost().any(|at| tokens.is(at, "if") || tokens.is(at, "when")) {
        ""
    } else if outermost().any(compares) {
        "Boolean"
    } else if body.len() == 1 && tokens.literal(body.start).is_some_and(|it| it.len() > 2) {
        "String"
    } else {
        ""
    }
}
