//! Empties PHP's functions and methods.

use super::finder::DIALECT;
use crate::descriptor::{Function, SourceFile, WrongCode};
use crate::languages::braces::{self, Method, Outline, Values, emptied};
use crate::lexer::Tokens;

pub(super) const WRONG_CODE: WrongCode = WrongCode {
    functions,
    opposites: &[
        ("true", "false"),
        ("false", "true"),
        ("&&", "||"),
        ("||", "&&"),
        ("===", "!=="),
        ("!==", "==="),
    ],
    ..braces::WRONG_CODE
};

/// A constructor is left alone: reading a typed property that it has not set is an error.
fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let function = |method: &Method| {
        emptied(method, values(file.tokens, method), &|exit| exit.before_block(file, &method.body))
    };
    let methods = Outline::read(file.tokens, &DIALECT).methods;
    methods.iter().filter(|it| it.name != "__construct").filter_map(function).collect()
}

/// PHP checks a declared type as the function returns, so a value of another type is a crash.
fn values(tokens: &Tokens<'_>, method: &Method) -> Values {
    if tokens.iter(method.body.tokens()).any(|token| token.is("yield")) {
        return Values::Nothing;
    }
    let written = tokens.code(method.tail.clone()).to_lowercase().replace('?', "null|");
    let types = Vec::from_iter(written.trim_start_matches(':').split('|'));
    let of_type = |name: &&str| match *name {
        "" | "mixed" => Some(("null", "true")),
        "bool" => Some(("false", "true")),
        "int" | "float" => Some(("0", "1")),
        "string" => Some(("''", "'wrong'")),
        "array" | "iterable" => Some(("[]", "[null]")),
        _ => None,
    };
    let is_own = ["self", "static"].iter().any(|it| types.contains(it));
    match (types.contains(&"null"), types.iter().find_map(of_type)) {
        _ if types == ["void"] => Values::Nothing,
        (true, Some((_, other))) => Values::two("null", other),
        (false, Some((harmless, other))) => Values::two(harmless, other),
        (true, None) => Values::One("null".into()),
        _ if types.contains(&"false") => Values::One("false".into()),
        _ if is_own && !method.head.has_word(tokens, &["static"]) => Values::One("$this".into()),
        _ => Values::Throws("new \\Error()"),
    }
}
