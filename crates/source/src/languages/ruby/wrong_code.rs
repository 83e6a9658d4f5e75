//! Empties Ruby's methods.

use std::ops::Range;

use super::blocks::{Blocks, end_of_line, is_keyword};
use crate::descriptor::{Function, Rewrite, SourceFile, Splice, WrongCode};
use crate::languages::braces;
use crate::lexer::Tokens;

pub(super) const WRONG_CODE: WrongCode = WrongCode {
    functions,
    condition,
    is_assertion: |tokens, at| {
        tokens
            .word(at)
            .is_some_and(|it| ["refute", "wont_", "flunk"].iter().any(|s| it.starts_with(s)))
            || tokens.is(at, "is_expected")
    },
    ..braces::WRONG_CODE
};

fn functions(file: &SourceFile<'_>, _: &[SourceFile<'_>]) -> Vec<Function> {
    let tokens = file.tokens;
    let blocks = Blocks::new(tokens);
    let function = |def: usize| {
        let (name, body) = blocks.method(def).filter(|(_, body)| !body.is_empty())?;
        let end = blocks.end(def);
        let returning = |value: &str| {
            let splice = match end {
                Some(_) => {
                    file.statement_after(body.start - 1, &format!("return {value} if true;"))
                }
                None => {
                    let at = file.token_bytes(body.start - 1).end;
                    Splice::insert(at, format!(" true ? {value} :"))
                }
            };
            vec![Rewrite::returning(value, vec![splice])]
        };
        let is_predicate = name.ends_with('?');
        Some(Function {
            tokens: def..end.map_or(body.end, |end| end + 1),
            harmless: returning(if is_predicate { "false" } else { "nil" }),
            other: if name == "initialize" { Vec::new() } else { returning("true") },
            panic: None,
            // As the words of a test have it.
            name: name.trim_end_matches(['?', '!']).to_owned(),
        })
    };
    tokens.all().filter_map(function).collect()
}

fn condition(tokens: &Tokens<'_>, at: usize) -> Option<Range<usize>> {
    if !tokens.get(at)?.is_any(&["if", "unless", "elsif"]) || !is_keyword(tokens, at) {
        return None;
    }
    let end = end_of_line(tokens, at);
    let end = tokens.find(at..end, "then").unwrap_or(end);
    // The flip finds the condition's bytes from the tokens around it, and no literal has all its own.
    let is_bounded = tokens.get(end).is_some() && tokens.literal(end).is_none();
    is_bounded.then_some(at + 1..end)
}
