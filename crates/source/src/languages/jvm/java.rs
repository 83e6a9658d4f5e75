//! Java's syntax, and the values that its emptied methods return.

use super::finder::{IDLE_WORDS, SKIPS};
use crate::descriptor::{Function, SourceFile};
use crate::finder::{HollowRules, StatementEnd};
use crate::languages::braces::{Dialect, Outline, Values, by_semicolons, emptied, return_type};
use crate::lexer::{Quote, Syntax};

pub(super) const SYNTAX: Syntax =
    Syntax { quotes: &[Quote::TRIPLE_DOUBLE, Quote::DOUBLE, Quote::SINGLE], ..Syntax::C_LIKE };

pub(super) const DIALECT: Dialect = Dialect {
    split: by_semicolons,
    class_words: &["class", "interface", "enum", "record"],
    function_word: None,
};

pub(super) const HOLLOW: HollowRules = HollowRules {
    statement_end: StatementEnd::Semicolon,
    skips: SKIPS,
    failures: &["fail(", "Assert.fail(", "Assertions.fail(", "thrownewUnsupportedOperation"],
    short_circuits: &["assertTrue(true||", "asserttrue||"],
    early_returns: &["if(true)return", "if(true){return"],
    idle_words: IDLE_WORDS,
};

/// A constructor is left alone, since it must set the final fields.
pub(super) fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let Outline { classes, methods } = Outline::read(file.tokens, &DIALECT);
    let methods = methods.iter().filter(|it| it.class.is_none_or(|at| classes[at].name != it.name));
    let functions = methods.filter_map(|method| {
        let values = values(&return_type(file.tokens, method)?.0);
        emptied(method, values, &|exit| exit.before_block(file, &method.body))
    });
    functions.collect()
}

fn values(of: &str) -> Values {
    match of {
        "void" => Values::Nothing,
        "boolean" | "Boolean" => Values::two("false", "true"),
        "int" | "short" | "byte" | "char" | "Integer" | "Short" | "Byte" => Values::two("0", "1"),
        "long" | "Long" => Values::two("0L", "1L"),
        "float" | "Float" => Values::two("0f", "1f"),
        "double" | "Double" => Values::two("0.0", "1.0"),
        "String" | "CharSequence" => Values::two("\"\"", "\"wrong\""),
        "BigDecimal" | "BigInteger" => {
            Values::Two(format!("java.math.{of}.ZERO"), format!("java.math.{of}.ONE"))
        }
        "List" | "Collection" | "Iterable" => Values::two("new java.util.ArrayList<>()", "null"),
        "Set" => Values::two("new java.util.HashSet<>()", "null"),
        "Map" => Values::two("new java.util.HashMap<>()", "null"),
        "Optional" => Values::two("java.util.Optional.empty()", "null"),
        _ => Values::One("null".into()),
    }
}
