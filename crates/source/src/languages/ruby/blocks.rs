//! Pairs each keyword that opens a block with its `end`.

use std::collections::HashMap;
use std::ops::Range;

use crate::lexer::{TokenKind, Tokens};

/// The blocks of one file.
pub(super) struct Blocks<'a> {
    tokens: &'a Tokens<'a>,
    /// For the index of each opening keyword, that of its `end`.
    ends: HashMap<usize, usize>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(tokens: &'a Tokens<'a>) -> Self {
        let mut ends = HashMap::new();
        let mut open = Vec::new();
        // The `do` of `while a do` opens nothing more.
        let mut is_in_loop_head = false;
        for (at, token) in tokens.iter(tokens.all()).enumerate() {
            is_in_loop_head &= token.indent.is_none() && !token.is(";");
            if token.kind != TokenKind::Word || !is_keyword(tokens, at) {
                continue;
            }
            let opens = match token.text {
                b"end" => {
                    ends.extend(open.pop().map(|opener| (opener, at)));
                    false
                }
                b"do" => !std::mem::take(&mut is_in_loop_head),
                b"def" => !tokens.is(end_of_signature(tokens, at), "="),
                b"class" | b"module" | b"begin" | b"case" => true,
                b"if" | b"unless" => starts_expression(tokens, at),
                b"while" | b"until" | b"for" => {
                    is_in_loop_head = starts_expression(tokens, at);
                    is_in_loop_head
                }
                _ => false,
            };
            open.extend(opens.then_some(at));
        }
        Self { tokens, ends }
    }

    /// The index of what closes the keyword or brace at `at`.
    pub(super) fn end(&self, at: usize) -> Option<usize> {
        match self.tokens.is(at, "{") {
            true => Some(self.tokens.inside(at).end),
            false => self.ends.get(&at).copied(),
        }
    }

    /// The name of the method that the `def` at `at` defines, and its body.
    pub(super) fn method(&self, at: usize) -> Option<(String, Range<usize>)> {
        let tokens = self.tokens;
        if !tokens.is(at, "def") || !is_keyword(tokens, at) {
            return None;
        }
        let name = tokens.code(name_at(tokens, at)..end_of_name(tokens, at));
        let start = end_of_signature(tokens, at);
        if tokens.is(start, "=") {
            return Some((name, start + 1..end_of_line(tokens, start + 1)));
        }
        Some((name, start + usize::from(tokens.is(start, ";"))..self.end(at)?))
    }
}

/// Whether the word at `at` is no method, symbol, variable or key.
pub(super) fn is_keyword(tokens: &Tokens<'_>, at: usize) -> bool {
    let follows = |mark| tokens.is_before(at, 1, mark);
    let is_marked = tokens.touches_previous(at) && (follows(":") || follows("@"));
    let is_method = follows("def") || (follows(".") && !tokens.is_before(at, 2, "."));
    let is_key = tokens.touches_previous(at + 1)
        && tokens.get(at + 1).is_some_and(|it| it.is_any(&[":", "?"]))
        && !tokens.is(at + 2, ":");
    !is_marked && !is_method && !is_key
}

/// Whether the `if` at `at` starts something, and is no condition after a statement.
pub(super) fn starts_expression(tokens: &Tokens<'_>, at: usize) -> bool {
    let Some(before) = at.checked_sub(1).and_then(|it| tokens.get(it)) else { return true };
    if tokens.get(at).is_some_and(|token| token.indent.is_some()) {
        return !before.is("\\");
    }
    // In `save! if`, `a.nil? if` and `:+ if`, the mark ends a name.
    let ends_name = tokens.touches_previous(at - 1)
        && (before.is_any(&["?", "!"]) || tokens.is_before(at, 2, ":"));
    let is_operator = before.kind == TokenKind::Mark && !before.is_any(&[")", "]", "}"]);
    (is_operator && !ends_name) || before.is_any(&["then", "else", "do", "and", "or", "not"])
}

/// The index after the line that has the token at `at`, which goes on inside brackets and after a
/// comma or an operator.
pub(super) fn end_of_line(tokens: &Tokens<'_>, at: usize) -> usize {
    const MAX_TOKENS: usize = 500;
    let ends = |&next: &usize| {
        let goes_on = || {
            let before = tokens.get(next - 1);
            before.is_some_and(|it| it.is_any(&[",", "\\", "+", "&", "."])) || tokens.is(next, ".")
        };
        tokens.get(next).is_none_or(|it| {
            it.is_any(&[";", ")", "]", "}"]) || (it.indent.is_some() && !goes_on())
        })
    };
    let mut rest = tokens.outermost(at..tokens.all().end + 1).skip(1).take(MAX_TOKENS);
    rest.find(ends).unwrap_or(at + 1).min(tokens.all().end)
}

fn name_at(tokens: &Tokens<'_>, def: usize) -> usize {
    if tokens.is(def + 2, ".") { def + 3 } else { def + 1 }
}

fn end_of_name(tokens: &Tokens<'_>, def: usize) -> usize {
    let name = name_at(tokens, def);
    // `locked?`, `name=` and `<=>` are several tokens.
    let is_in_name = |at: &usize| {
        tokens.touches_previous(*at)
            && tokens
                .get(*at)
                .is_some_and(|it| it.kind == TokenKind::Mark && !it.is_any(&["(", ";"]))
    };
    name + 1 + (name + 1..name + 4).take_while(is_in_name).count()
}

/// The index after the name and the parameters of the `def` at `def`.
fn end_of_signature(tokens: &Tokens<'_>, def: usize) -> usize {
    let after = end_of_name(tokens, def);
    match tokens.get(after).filter(|token| token.indent.is_none()) {
        Some(token) if token.is("(") => tokens.after(after),
        Some(token) if !token.is_any(&["=", ";"]) => end_of_line(tokens, after),
        _ => after,
    }
}
