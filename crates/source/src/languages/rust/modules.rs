//! The modules that a Rust file declares and the files that it includes.

use std::ops::Range;

use super::finder::SYNTAX;
use crate::lexer::Tokens;
use crate::limits::MAX_DEPTH;

/// A place where a Rust file brings in more code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declaration {
    /// A `mod` item.
    Module {
        /// The module's name.
        name: String,
        /// What `#[path]` says under each `cfg`. `None` stands for the usual place.
        paths: Vec<Option<String>>,
        /// What its braces declare; `None` if the module is in a file of its own.
        inline: Option<Vec<Declaration>>,
    },
    /// The path in an `include!`.
    Include(String),
}

/// The declarations of `source`, whether or not a `cfg` leaves them out.
pub fn declarations(source: &[u8]) -> Vec<Declaration> {
    let tokens = Tokens::new(source, &SYNTAX);
    declarations_in(&tokens, tokens.all(), 0)
}

fn declarations_in(tokens: &Tokens<'_>, range: Range<usize>, depth: usize) -> Vec<Declaration> {
    let mut found = Vec::new();
    let mut paths = vec![None];
    for at in tokens.outermost(range).filter(|_| depth < MAX_DEPTH) {
        let follows = |back, code| tokens.is_before(at, back, code);
        if tokens.is(at, "[") && follows(1, "#") {
            if tokens.is(at + 1, "path") {
                paths.retain(Option::is_some);
            }
            let named = tokens.inside(at).filter(|&at| tokens.is(at, "path"));
            paths.extend(named.filter_map(|at| literal(tokens, at + 2)).map(Some));
        } else if tokens.is(at, "mod") {
            let name_at = at + if tokens.is(at + 2, "#") { 3 } else { 1 };
            let (Some(name), body) = (tokens.word(name_at), name_at + 1) else { continue };
            let inline = tokens
                .is(body, "{")
                .then(|| declarations_in(tokens, tokens.inside(body), depth + 1));
            found.push(Declaration::Module { name, paths: paths.clone(), inline });
        } else if follows(1, "!") && follows(2, "include") {
            found.extend(literal(tokens, at + 1).map(Declaration::Include));
        } else if follows(1, "!") && follows(2, "cfg_if") {
            for branch in tokens.outermost(tokens.inside(at)).filter(|&at| tokens.is(at, "{")) {
                found.extend(declarations_in(tokens, tokens.inside(branch), depth + 1));
            }
        } else if follows(1, "!") {
            // Such as `cfg_net! { mod tcp; }`, which leaves its items as they are written.
            found.extend(declarations_in(tokens, tokens.inside(at), depth + 1));
        }
        if tokens.is(at, ";") || tokens.is(at, "{") {
            paths = vec![None];
        }
    }
    found
}

fn literal(tokens: &Tokens<'_>, at: usize) -> Option<String> {
    tokens.literal(at + usize::from(tokens.is(at, "r")))
}
