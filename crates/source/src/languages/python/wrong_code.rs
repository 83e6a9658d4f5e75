//! Empties Python's functions, methods and lambdas.

use std::ops::Range;

use super::finder::{Line, logical_lines};
use crate::descriptor::{Function, Rewrite, SourceFile, Splice, WrongCode};
use crate::lexer::Tokens;

pub(super) const WRONG_CODE: WrongCode = WrongCode {
    functions,
    test_code,
    condition,
    negation: "not (",
    opposites: &[("True", "False"), ("False", "True"), ("and", "or"), ("or", "and")],
    is_assertion: |tokens, at| tokens.is(at, "raise") || tokens.is(at, "deprecated_call"),
    select_tests,
};

/// A harmless and another value for each return annotation that starts with one of the names.
const VALUES: [(&[&str], &str, &str); 8] = [
    (&["bool"], "False", "True"),
    (&["int"], "0", "1"),
    (&["float"], "0.0", "1.0"),
    (&["str"], "\"\"", "\"wrong\""),
    (&["bytes"], "b\"\"", "b\"wrong\""),
    (&["list", "List", "Sequence"], "[]", "[1]"),
    (&["dict", "Dict", "Mapping"], "{}", "{1: 1}"),
    (&["set", "Set"], "set()", "{1}"),
];

/// A `def` or a `class`.
struct Block {
    /// Its first decorator, or else its keyword.
    start: usize,
    keyword: usize,
    colon: usize,
    end: usize,
}

fn blocks(tokens: &Tokens<'_>) -> Vec<Block> {
    let mut blocks = Vec::<Block>::new();
    // The indent and index of each block that has not ended.
    let mut open = Vec::<(usize, usize)>::new();
    let mut decorated = None;
    for Line { indent, tokens: line } in logical_lines(tokens, 0) {
        while let Some((_, at)) = open.pop_if(|(own, _)| *own >= indent) {
            blocks[at].end = line.start;
        }
        if tokens.is(line.start, "@") {
            decorated = decorated.or(Some(line.start));
            continue;
        }
        let start = decorated.take().unwrap_or(line.start);
        let keyword = line.start + usize::from(tokens.is(line.start, "async"));
        if (tokens.is(keyword, "def") || tokens.is(keyword, "class"))
            && let Some(colon) = tokens.find(line, ":")
        {
            open.push((indent, blocks.len()));
            blocks.push(Block { start, keyword, colon, end: tokens.all().end });
        }
    }
    blocks
}

fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let tokens = file.tokens;
    let mut defs = blocks(tokens);
    defs.retain(|block| tokens.is(block.keyword, "def"));
    let mut found = Vec::from_iter(defs.iter().filter_map(|def| function(file, def)));
    // A lambda within a function is a part of that function.
    let mut done = 0;
    for around in defs
        .iter()
        .map(|def| def.start..def.end)
        .chain(std::iter::once(tokens.all().end..usize::MAX))
    {
        let lambdas = (done..around.start).filter(|&at| tokens.is(at, "lambda"));
        found.extend(lambdas.filter_map(|at| lambda(file, at)));
        done = done.max(around.end);
    }
    found
}

fn function(file: &SourceFile<'_>, def: &Block) -> Option<Function> {
    let tokens = file.tokens;
    let name = tokens.word(def.keyword + 1)?;
    let mut lines = logical_lines(tokens, def.colon + 1).map(|line| line.tokens);
    let is_docstring = |line: &Range<usize>| {
        ["\"\"", "r\"\"", "u\"\""].contains(&tokens.code(line.clone()).as_str())
    };
    // A program may read its docstrings, as for `--help`, so they stay first.
    let first = lines.find(|line| !is_docstring(line)).filter(|line| line.start < def.end)?;
    if tokens.code(first.clone()) == "..." {
        return None;
    }
    let body = first.start..def.end;
    let statement = |code: &str| match file.indent_of(first.start) {
        Some(_) => vec![file.statement_after(first.start - 1, code)],
        None => vec![file.statement_after(def.colon, &format!("{code};"))],
    };
    let returning =
        |value: &str| Rewrite::returning(value, statement(format!("return {value}").trim_end()));
    let own = own_tokens(tokens, body);
    let returns_value = own.iter().any(|&at| {
        tokens.is(at, "return") && tokens.get(at + 1).is_some_and(|next| next.indent.is_none())
    });
    let (harmless, other) = if own.iter().any(|&at| tokens.is(at, "yield")) {
        let effect = "only yields `True`".to_owned();
        (returning(""), Some(Rewrite { effect, splices: statement("yield True; return") }))
    } else if returns_value && name != "__init__" {
        let (harmless, other) = values(tokens, def);
        (returning(harmless), Some(returning(other)))
    } else {
        (returning(""), None)
    };
    Some(Function {
        name,
        tokens: def.start..def.end,
        harmless: vec![harmless],
        other: Vec::from_iter(other),
        panic: None,
    })
}

/// The tokens of `body` that lie in no function within it.
fn own_tokens(tokens: &Tokens<'_>, body: Range<usize>) -> Vec<usize> {
    let mut inner = None;
    let mut own = Vec::new();
    for line in logical_lines(tokens, body.start).take_while(|line| line.tokens.start < body.end) {
        inner = inner.filter(|indent| *indent < line.indent);
        if inner.is_none() && tokens.find(line.tokens.clone(), "def").is_some() {
            inner = Some(line.indent);
        }
        own.extend(line.tokens.filter(|_| inner.is_none()));
    }
    own
}

/// The two values that a function is made to return, going by its annotation.
fn values(tokens: &Tokens<'_>, def: &Block) -> (&'static str, &'static str) {
    let arrow = tokens.find(def.keyword..def.colon, ">");
    let words = arrow.into_iter().flat_map(|at| tokens.outermost(at + 1..def.colon));
    let name = words.filter_map(|at| tokens.word(at)).last().unwrap_or_default();
    let known = VALUES.iter().find(|(names, ..)| names.contains(&name.as_str()));
    known.map_or(("None", "True"), |(_, harmless, other)| (harmless, other))
}

fn lambda(file: &SourceFile<'_>, keyword: usize) -> Option<Function> {
    let tokens = file.tokens;
    let colon = tokens.find(keyword..tokens.all().end, ":")?;
    let ends = |at: &usize| {
        tokens.get(*at).is_none_or(|it| it.is_any(&[",", ")", "]", "}"]) || it.indent.is_some())
    };
    let end = tokens.outermost(colon + 1..tokens.all().end).skip(1).find(ends);
    let returning = |value: &str| {
        let splice = Splice::insert(file.token_bytes(colon).end, format!(" {value} if True else"));
        vec![Rewrite::returning(value, vec![splice])]
    };
    let name = keyword.checked_sub(2).and_then(|at| tokens.word(at).or(tokens.literal(at)));
    Some(Function {
        name: name.unwrap_or_default(),
        tokens: keyword..end.unwrap_or(tokens.all().end),
        harmless: returning("None"),
        other: returning("True"),
        panic: None,
    })
}

/// Fixtures, and the classes that hold tests.
fn test_code(file: &SourceFile<'_>) -> Vec<Range<usize>> {
    let tokens = file.tokens;
    let is_for_tests = |block: &Block| {
        let is_test_class = tokens.is(block.keyword, "class")
            && (tokens.word(block.keyword + 1).is_some_and(|name| name.starts_with("Test"))
                || (block.keyword..block.colon).any(|at| tokens.is(at, "TestCase")));
        is_test_class || (block.start..block.keyword).any(|at| tokens.is(at, "pytest"))
    };
    blocks(tokens).into_iter().filter(is_for_tests).map(|block| block.start..block.end).collect()
}

fn condition(tokens: &Tokens<'_>, at: usize) -> Option<Range<usize>> {
    tokens.get(at).filter(|it| it.is_any(&["if", "elif"]) && it.indent.is_some())?;
    let line = logical_lines(tokens, at).next()?.tokens;
    let is_end = |&at: &usize| tokens.is(at, ":") && !tokens.is(at + 1, "=");
    let end =
        tokens.outermost(line).take_while(|&it| it == at || !tokens.is(it, "for")).find(is_end)?;
    Some(at + 1..end)
}

/// pytest's `-k`. Other runners do not read the variable.
fn select_tests(tests: &[Vec<&str>]) -> Option<String> {
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let names = tests.iter().map(|titles| titles.last().copied().filter(|name| is_plain(name)));
    let names = names.collect::<Option<Vec<_>>>()?.join(" or ");
    Some(format!(r#"PYTEST_ADDOPTS="$PYTEST_ADDOPTS -k '{names}'""#))
}
