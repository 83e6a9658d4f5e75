//! Empties C#'s methods, and the properties that are one expression.

use super::finder::DIALECT;
use crate::descriptor::{Function, SourceFile, Splice};
use crate::languages::braces::{Body, Exit, Method, Outline, Values, emptied, return_type};
use crate::lexer::Tokens;

/// True, but not for the compiler, whose warning of unreachable code many projects make an error.
const ALWAYS: &str = "\"\".Length == 0";

/// A constructor is left alone, since it must set the fields.
pub(super) fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let Outline { classes, methods } = Outline::read(file.tokens, &DIALECT);
    let methods =
        methods.iter().filter(|it| it.class.is_some_and(|at| classes[at].name != it.name));
    let function = |method| emptied(method, values(file, method)?, &|it| skip(file, method, it));
    methods.filter_map(function).collect()
}

fn skip(file: &SourceFile<'_>, method: &Method, exit: &Exit<'_>) -> Vec<Splice> {
    let body = method.body.tokens();
    let statement =
        if is_iterator(file.tokens, method) { "yield break".into() } else { exit.statement() };
    let statement = format!("if ({ALWAYS}) {{ {statement}; }}");
    let start = file.token_bytes(body.start - 1).end;
    match (&method.body, exit) {
        (Body::Block(_), _) => vec![file.statement_after(body.start - 1, &statement)],
        (Body::Expression(_), Exit::Return("")) => {
            let arrow = file.token_bytes(body.start - 2).start..start;
            let open = Splice { bytes: arrow, text: format!("{{ {statement}").into() };
            vec![open, Splice::insert(file.token_bytes(body.end).end, " }")]
        }
        _ => vec![Splice::insert(start, format!(" {ALWAYS} ? {} :", exit.expression()))],
    }
}

/// A `yield` in any other method is that of a function within it.
fn is_iterator(tokens: &Tokens<'_>, method: &Method) -> bool {
    return_type(tokens, method).is_some_and(|(name, _)| name.contains("Enumera"))
        && tokens.iter(method.body.tokens()).any(|token| token.is("yield"))
}

fn values(file: &SourceFile<'_>, method: &Method) -> Option<Values> {
    let tokens = file.tokens;
    let (name, arguments) = return_type(tokens, method)?;
    let is_async = method.head.has_word(tokens, &["async"]);
    let is_task = name == "Task" || name == "ValueTask";
    let argument = Some(file.text_of(arguments)).filter(|it| !it.is_empty());
    let has_out = tokens.iter(method.parameters.clone()).any(|token| token.is("out"));

    Some(match (name.as_str(), argument) {
        _ if is_iterator(tokens, method) => Values::Nothing,
        _ if has_out || method.head.has_word(tokens, &["ref"]) => {
            Values::Throws("new System.Exception()")
        }
        (_, None) if is_task && is_async => Values::Nothing,
        (_, Some(result)) if is_task && is_async => values_of(&result),
        ("Task", None) => Values::One("Task.CompletedTask".into()),
        ("Task", Some(result)) => Values::One(format!("Task.FromResult<{result}>(default!)")),
        ("List" | "IList" | "IEnumerable" | "ICollection" | "IReadOnlyList", Some(item)) => {
            Values::One(format!("new System.Collections.Generic.List<{item}>()"))
        }
        (name, _) => values_of(name),
    })
}

fn values_of(name: &str) -> Values {
    match name {
        "void" => Values::Nothing,
        "bool" => Values::two("false", "true"),
        "int" | "long" | "uint" | "ulong" | "float" | "double" | "decimal" => Values::two("0", "1"),
        "string" => Values::two("\"\"", "\"wrong\""),
        _ => Values::One("default!".into()),
    }
}
