//! Empties Rust's functions and methods, and the closures outside them.

use std::ops::Range;

use super::test_code::test_items;
use super::values::{Flavour, Values};
use crate::descriptor::{Function, Rewrite, SourceFile, Splice, WrongCode};
use crate::lexer::Tokens;
use crate::limits::MAX_DEPTH;

pub(super) const WRONG_CODE: WrongCode = WrongCode {
    functions,
    test_code: |file| test_items(file.bytes),
    condition,
    negation: "!(",
    opposites: &[("true", "false"), ("false", "true"), ("&&", "||"), ("||", "&&")],
    is_assertion,
    select_tests: |_| None,
};

fn functions(file: &SourceFile<'_>, all: &[SourceFile<'_>]) -> Vec<Function> {
    let mut finder = Finder { file, all, found: Vec::new() };
    finder.search(file.tokens.all(), None, 0);
    finder.found
}

struct Finder<'a> {
    file: &'a SourceFile<'a>,
    all: &'a [SourceFile<'a>],
    found: Vec<Function>,
}

impl Finder<'_> {
    /// `own_type` is what `Self` stands for in `range`.
    fn search(&mut self, range: Range<usize>, own_type: Option<&str>, depth: usize) {
        let tokens = self.file.tokens;
        let mut at = range.start;
        while at < range.end && depth < MAX_DEPTH {
            let is_block = |&at: &usize| tokens.is(at, "{") || tokens.is(at, ";");
            let block = || tokens.outermost(at..range.end).find(is_block).unwrap_or(range.end);
            at = if tokens.is(at, "fn") && tokens.word(at + 1).is_some() {
                let open = block();
                self.found.extend(self.function(at, open, own_type));
                tokens.after(open)
            } else if tokens.is(at, "impl") {
                let open = block();
                let name = implemented_type(tokens, at + 1..open);
                self.search(tokens.inside(open), name.as_deref(), depth + 1);
                tokens.after(open)
            } else if tokens.is(at, "macro_rules") {
                tokens.after(at + 3)
            } else if let Some(closure) = self.closure(at..range.end) {
                let end = closure.tokens.end;
                self.found.push(closure);
                end
            } else {
                self.search(tokens.inside(at), own_type, depth + 1);
                tokens.after(at)
            };
        }
    }

    /// The function whose `fn` is at `keyword`, and whose body opens at `open`.
    fn function(&self, keyword: usize, open: usize, own_type: Option<&str>) -> Option<Function> {
        let (file, tokens) = (self.file, self.file.tokens);
        if !tokens.is(open, "{") || tokens.inside(open).is_empty() {
            return None;
        }
        let head = keyword..tokens.find(keyword..open, "where").unwrap_or(open);
        let parameters = outside_angles(tokens, head.clone()).find(|&at| tokens.is(at, "("))?;
        let result = (tokens.after(parameters) + 2).min(head.end)..head.end;
        // Attributes such as `#![allow(…)]` must stay first in the body.
        let mut last = open;
        while tokens.is(last + 1, "#") && tokens.is(last + 2, "!") {
            last = tokens.after(last + 3) - 1;
        }
        let guarded =
            |code: &str| vec![file.statement_after(last, &format!("if true {{ {code}; }}"))];
        let returning =
            |value: &str| Rewrite::returning(value, guarded(format!("return {value}").trim_end()));
        let parameters = tokens.inside(parameters);
        let values = Values { file, all: self.all, own_type, parameters };
        let of =
            |flavour| values.of(result.clone(), flavour).iter().map(|it| returning(it)).collect();
        let (harmless, other) = if result.is_empty() {
            (vec![returning("")], Vec::new())
        } else if tokens.is(result.start, "impl")
            && tokens.find(result.clone(), "Iterator").is_some()
        {
            // No other value has the hidden type, so the real one is cut short.
            let splices = vec![
                Splice::insert(file.token_bytes(last).end, " Iterator::take({"),
                Splice::insert(file.token_bytes(tokens.after(open) - 1).start, "}, 0) "),
            ];
            (vec![Rewrite { effect: "yields nothing".into(), splices }], Vec::new())
        } else {
            (of(Flavour::Harmless), of(Flavour::Other))
        };
        Some(Function {
            name: tokens.word(keyword + 1)?,
            tokens: keyword..tokens.after(open),
            harmless,
            other,
            panic: Some(Rewrite { effect: "only panics".into(), splices: guarded("panic!()") }),
        })
    }

    /// The closure that starts `range`, as in `static RULE: fn(u8) -> bool = |n| n > 4;`.
    fn closure(&self, range: Range<usize>) -> Option<Function> {
        let (file, tokens, start) = (self.file, self.file.tokens, range.start);
        let before = tokens.get(start.checked_sub(1)?)?;
        if !tokens.is(start, "|") || !before.is_any(&["=", "(", ",", ":", "[", "move"]) {
            return None;
        }
        let bar = tokens.find(start + 1..range.end, "|")?;
        let is_end = |&at: &usize| tokens.is(at, ",") || tokens.is(at, ";");
        let end = outside_angles(tokens, bar + 1..range.end).find(is_end).unwrap_or(range.end);
        let returning = |value: &&str| {
            let early = format!(" {{ if true {{ return {value}; }}");
            // A literal's bytes end before its quote, so the brace goes before the next token.
            let after = tokens.get(end).map_or(file.bytes.len(), |_| file.token_bytes(end).start);
            let splices =
                vec![Splice::insert(file.token_bytes(bar).end, early), Splice::insert(after, " }")];
            Rewrite::returning(value, splices)
        };
        let is_item = |&at: &usize| tokens.is(at, "static") || tokens.is(at, "const");
        let item = (start.saturating_sub(40)..start)
            .rev()
            .find(|at| is_item(at) && !tokens.is_before(*at, 1, "'"));
        Some(Function {
            name: item.and_then(|at| tokens.word(at + 1)).unwrap_or_default(),
            tokens: start..end,
            harmless: ["Default::default()"].iter().map(returning).collect(),
            other: ["true", "1"].iter().map(returning).collect(),
            panic: None,
        })
    }
}

/// The indices in `range` that lie within no brackets, angle brackets included.
fn outside_angles<'a>(
    tokens: &'a Tokens<'_>,
    range: Range<usize>,
) -> impl Iterator<Item = usize> + 'a {
    let mut depth = 0;
    tokens.outermost(range).filter(move |&at| {
        depth += i32::from(
            tokens.is(at, "<") && (tokens.is(at + 1, "'") || tokens.touches_previous(at)),
        );
        let is_outside = depth <= 0;
        depth -= i32::from(depth > 0 && tokens.is(at, ">") && !tokens.is(at - 1, "-"));
        is_outside
    })
}

/// The `Type` of `impl<T> Trait for path::Type<T>`, from the tokens after `impl`.
fn implemented_type(tokens: &Tokens<'_>, head: Range<usize>) -> Option<String> {
    let words = outside_angles(tokens, head).filter_map(|at| tokens.word(at));
    words.take_while(|word| word != "where").last()
}

/// A condition with a pattern cannot be negated.
fn condition(tokens: &Tokens<'_>, at: usize) -> Option<Range<usize>> {
    let ends = |&at: &usize| tokens.is(at, "{") || (tokens.is(at, "=") && tokens.is(at + 1, ">"));
    let end = tokens.is(at, "if").then(|| tokens.outermost(at..tokens.all().end).find(ends))??;
    tokens.find(at..end, "let").is_none().then_some(at + 1..end)
}

fn is_assertion(tokens: &Tokens<'_>, at: usize) -> bool {
    let words = ["?", "panic", "unreachable", "unwrap", "unwrap_err"];
    tokens.get(at).is_some_and(|token| token.is_any(&words))
}
