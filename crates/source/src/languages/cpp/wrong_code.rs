//! Empties C++'s functions and methods.

use crate::descriptor::{Function, SourceFile};
use crate::languages::braces::{Dialect, Exit, Method, Outline, Values, by_semicolons, emptied};
use crate::lexer::Tokens;

const DIALECT: Dialect = Dialect {
    split: by_semicolons,
    class_words: &["class", "struct", "union"],
    function_word: None,
};

const NUMBERS: [&str; 8] =
    ["int", "long", "short", "unsigned", "float", "double", "size_t", "char"];
const THROWN: &str = "1";

pub(super) fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let Outline { classes, methods } = Outline::read(file.tokens, &DIALECT);
    // In `class EXPORTED Lock`, the name comes second.
    let is_constructor = |method: &Method| {
        method.class.is_some_and(|at| {
            classes[at].name == method.name || classes[at].bases.first() == Some(&method.name)
        })
    };
    let methods = methods.iter().filter(|method| !is_constructor(method));
    let functions = methods.filter_map(|method| {
        let skip = |exit: &Exit<'_>| exit.before_block(file, &method.body);
        let values = values(&return_type(file.tokens, method)?);
        let function = emptied(method, values, &skip)?;
        // Not every type can be made from `{}`.
        let panic = emptied(method, Values::Throws(THROWN), &skip)?.panic;
        Some(Function { panic, ..function })
    });
    functions.collect()
}

/// The last word or mark of the type. `None` for a constructor, a destructor or a macro.
fn return_type(tokens: &Tokens<'_>, method: &Method) -> Option<String> {
    let mut words = &method.head.words[..];
    while let [rest @ .., class, first, second] = words
        && tokens.is(*first, ":")
        && tokens.is(*second, ":")
    {
        if tokens.is(*class, &method.name) {
            return None;
        }
        words = rest;
    }
    let arrow = tokens.find(method.tail.clone(), "-");
    let after_arrow = arrow.map(|at| at + 2..method.tail.end).unwrap_or_default();
    let all = words.iter().copied().chain(after_arrow).filter_map(|at| tokens.get(at));
    let last = all.rev().find(|it| !it.is_any(&["const", "override", "final"]))?;
    (!last.is_any(&["~", ":", "explicit", "inline", "constexpr"])).then(|| last.string())
}

fn values(of: &str) -> Values {
    let is_sized = of.ends_with("_t") && of.trim_start_matches('u').starts_with("int");
    match of {
        "void" => Values::Nothing,
        "bool" => Values::two("false", "true"),
        _ if is_sized || NUMBERS.contains(&of) => Values::two("0", "1"),
        "string" | "string_view" => Values::two("\"\"", "\"wrong\""),
        // Zero is a null pointer in a header for C, too.
        "*" => Values::One("0".into()),
        "&" | "auto" => Values::Throws(THROWN),
        _ => Values::One("{}".into()),
    }
}
