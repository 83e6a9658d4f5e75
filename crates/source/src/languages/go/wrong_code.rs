//! Empties Go's functions, methods and function literals.

use std::ops::Range;

use crate::descriptor::{Function, Rewrite, SourceFile, Splice, WrongCode};
use crate::lexer::{TokenKind, Tokens};

pub(super) const WRONG_CODE: WrongCode = WrongCode {
    functions,
    test_code: |_| Vec::new(),
    condition,
    negation: "!(",
    opposites: &[("true", "false"), ("false", "true"), ("&&", "||"), ("||", "&&")],
    // A helper can fail the test only if it is given `t`.
    is_assertion: |tokens, at| {
        tokens.is(at, "t") && (tokens.is(at + 1, ",") || tokens.is(at + 1, ")"))
    },
    select_tests,
};

/// An error, made with a name for `errors` that no file has already.
const AN_ERROR: &str = "stderrors.New(\"wrong\")";
const ITS_IMPORT: &str = "; import stderrors \"errors\"";
const NUMBERS: [&str; 7] = ["int", "uint", "float", "byte", "rune", "uintptr", "time.Duration"];
const TYPE_KEYWORDS: [&str; 5] = ["chan", "func", "interface", "map", "struct"];

fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let keywords = file.tokens.all().filter(|&at| file.tokens.is(at, "func"));
    keywords.filter_map(|at| function(file, at)).collect()
}

fn function(file: &SourceFile<'_>, keyword: usize) -> Option<Function> {
    let tokens = file.tokens;
    // In `[]func() {…}` or `func f() func() {…}` the braces are not this type's.
    let starts_line = tokens.get(keyword)?.indent.is_some();
    if !starts_line && ["]", ")"].iter().any(|mark| tokens.is_before(keyword, 1, mark)) {
        return None;
    }
    let after_first = tokens.after(keyword + 1);
    let is_method = tokens.get(keyword)?.indent == Some(0)
        && tokens.is(keyword + 1, "(")
        && tokens.word(after_first).is_some();
    let name_at = if is_method { after_first } else { keyword + 1 };
    let parameters = tokens.find(name_at..(name_at + 200).min(tokens.all().end), "(")?;
    let results = tokens.after(parameters);
    let is_in_head = |at: &usize| {
        tokens.get(*at).is_some_and(|it| it.indent.is_none() && !it.is_any(&[",", ")", "=", "}"]))
    };
    let opens_body = |&at: &usize| {
        tokens.is(at, "{") && !tokens.is(at - 1, "interface") && !tokens.is(at - 1, "struct")
    };
    let open =
        tokens.outermost(results..tokens.all().end).take_while(is_in_head).find(opens_body)?;
    if tokens.inside(open).is_empty() {
        return None;
    }
    let is_parameter =
        |name: &str| (keyword..results).any(|at| tokens.is(at, name) && !tokens.is(at + 1, "."));
    let types = result_types(tokens, results..open);
    let values =
        Vec::from_iter(types.into_iter().map(|it| values(&file.text_of(it), &is_parameter)));
    let returning = |values: Vec<&str>| {
        let value = values.join(", ");
        let statement = format!("if true {{ {} }};", format!("return {value}").trim_end());
        let mut splices = vec![file.statement_after(open, &statement)];
        if values.contains(&AN_ERROR) {
            splices.push(Splice::insert(file.token_bytes(1).end, ITS_IMPORT));
        }
        vec![Rewrite::returning(&value, splices)]
    };
    let has_other = values.iter().any(|(harmless, other)| harmless != other);
    let other = has_other.then(|| returning(values.iter().map(|it| it.1.as_str()).collect()));
    Some(Function {
        name: tokens.word(name_at).unwrap_or_default(),
        tokens: keyword..tokens.after(open),
        harmless: returning(values.iter().map(|it| it.0.as_str()).collect()),
        other: other.unwrap_or_default(),
        panic: None,
    })
}

/// The type of each result. In `(a, b int)`, both have the type that comes last.
fn result_types(tokens: &Tokens<'_>, results: Range<usize>) -> Vec<Range<usize>> {
    if !tokens.is(results.start, "(") {
        return Vec::from_iter((!results.is_empty()).then_some(results));
    }
    let mut entries = tokens.split(tokens.inside(results.start), ",");
    let has_name = |entry: &Range<usize>| {
        let is_generic =
            tokens.is(entry.start + 1, "[") && tokens.after(entry.start + 1) == entry.end;
        let starts_with_name = (tokens.get(entry.start))
            .is_some_and(|it| it.kind == TokenKind::Word && !it.is_any(&TYPE_KEYWORDS));
        entry.len() > 1 && starts_with_name && !tokens.is(entry.start + 1, ".") && !is_generic
    };
    if entries.iter().any(has_name) {
        let mut next = 0..0;
        for entry in entries.iter_mut().rev() {
            next = if entry.len() > 1 { entry.start + 1..entry.end } else { next };
            *entry = next.clone();
        }
    }
    entries
}

/// A harmless value of the type, and another one. A parameter can hide the name of a type's package.
fn values(of: &str, is_parameter: &dyn Fn(&str) -> bool) -> (String, String) {
    let pair = |harmless: &str, other: &str| (harmless.to_owned(), other.to_owned());
    let first_word = of.split(|c: char| !c.is_alphanumeric() && c != '_').find(|it| !it.is_empty());
    let can_name = !first_word.is_some_and(is_parameter);
    match of {
        "bool" => pair("false", "true"),
        "string" => pair("\"\"", "\"wrong\""),
        "error" => pair("nil", AN_ERROR),
        "any" | "interface{}" => pair("nil", "true"),
        _ if NUMBERS.contains(&of.trim_end_matches(|c: char| c.is_ascii_digit())) => pair("0", "1"),
        _ if of.starts_with("[]") && can_name => pair("nil", &format!("make({of}, 1)")),
        _ if of.starts_with('*') && can_name => pair(&format!("new({})", &of[1..]), "nil"),
        _ if ["*", "[]", "<-", "chan ", "func(", "map["].iter().any(|it| of.starts_with(it)) => {
            pair("nil", "nil")
        }
        _ => pair(&format!("*new({of})"), &format!("*new({of})")),
    }
}

/// In `if err := f(); err != nil`, the condition is what follows the semicolon.
fn condition(tokens: &Tokens<'_>, at: usize) -> Option<Range<usize>> {
    let end = tokens.is(at, "if").then(|| tokens.find(at..tokens.all().end, "{"))??;
    Some(tokens.find(at..end, ";").unwrap_or(at) + 1..end)
}

/// `go test -run`. Without it, a panic in any test of the package would end the cited ones too.
fn select_tests(tests: &[Vec<&str>]) -> Option<String> {
    // A suite's method runs under a function whose name is not known here.
    let is_method = |titles: &[&str]| titles.get(1).is_some_and(|name| name.starts_with("Test"));
    let names = tests.iter().map(|titles| titles.first().copied().filter(|_| !is_method(titles)));
    let names = names.collect::<Option<Vec<_>>>()?.join("|");
    Some(format!(r#"GOFLAGS="$GOFLAGS "'-run=^({names})$'"#))
}
