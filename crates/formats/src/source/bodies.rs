//! What each test does, as tokens, so that it is known again under another name.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::syntax::Syntax;
use super::tokens::{Token, TokenKind, Tokens};
use super::{Definition, TestState, definitions};
use crate::RepoPath;

/// More of a body than this adds nothing to telling tests apart.
const MAX_TOKENS: usize = 5000;

/// The file's tests, each with its body without comments and layout. A test that a macro or a
/// table generates has an empty one.
pub fn tests_with_bodies(path: &RepoPath, source: &[u8]) -> Vec<(Definition, Vec<String>)> {
    let (Some(Syntax::Code(language)), Some(all)) = (Syntax::of(path), definitions(path, source))
    else {
        return Vec::new();
    };
    let tokens = Tokens::new(source, language);
    let mut bodies: HashMap<String, VecDeque<Range<usize>>> = HashMap::new();
    for at in tokens.all().skip(1) {
        if let Some((name, body)) = tokens.get(at).zip(body_after(&tokens, at)) {
            bodies.entry(name.string().replace(' ', "_")).or_default().push_back(body);
        }
    }
    let with_body = |test: Definition| {
        let body = bodies.get_mut(&test.name.replace(' ', "_")).and_then(VecDeque::pop_front);
        let body = tokens.slice(body.unwrap_or_default()).iter().take(MAX_TOKENS);
        // A formatter adds and removes these at will.
        let body = body.filter(|token| !token.is_any(&[",", ";"])).map(Token::string);
        (test, body.collect())
    };
    all.into_iter().map(with_body).filter(|(test, _)| test.state != TestState::NotATest).collect()
}

/// The body, if the token at `name` names a function or is the title of a callback.
fn body_after(tokens: &Tokens<'_>, name: usize) -> Option<Range<usize>> {
    let (before, token) = (tokens.get(name - 1)?, tokens.get(name)?);
    let rest = || tokens.outermost(name + 1..tokens.all().end).take(MAX_TOKENS);
    if token.kind == TokenKind::Literal {
        (before.is("(") && tokens.is(name + 1, ",")).then(|| name + 2..tokens.inside(name - 1).end)
    } else if before.is("def") {
        let indent = before.indent.or_else(|| tokens.get(name.checked_sub(2)?)?.indent)?;
        let is_outside = |at: &usize| {
            tokens.get(*at).and_then(|token| token.indent).is_some_and(|own| own <= indent)
        };
        let start = rest().find(|at| tokens.is(*at, ":"))? + 1;
        Some(start..rest().find(is_outside).unwrap_or(tokens.all().end))
    } else if before.is_any(&["fn", "func"]) && token.kind == TokenKind::Word {
        rest().find(|at| tokens.is(*at, "{") || tokens.is(*at, ";")).map(|at| tokens.inside(at))
    } else {
        None
    }
}
