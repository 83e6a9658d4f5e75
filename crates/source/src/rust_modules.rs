//! The modules that a Rust file declares and the files that it includes.

use std::ops::Range;

use super::languages::RUST;
use super::tokens::Tokens;
use crate::MAX_DEPTH;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RustPart {
    Module {
        name: String,
        /// What `#[path]` says under each `cfg`; `None` stands for the usual place.
        paths: Vec<Option<String>>,
        /// `None` if the module is in a file of its own.
        inline: Option<Vec<RustPart>>,
    },
    Include(String),
}

/// The parts of `source`, whether or not a `cfg` leaves them out.
pub fn rust_parts(source: &[u8]) -> Vec<RustPart> {
    let tokens = Tokens::new(source, &RUST);
    parts(&tokens, tokens.all(), 0)
}

fn parts(tokens: &Tokens<'_>, range: Range<usize>, depth: usize) -> Vec<RustPart> {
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
            let inline =
                tokens.is(body, "{").then(|| parts(tokens, tokens.inside(body), depth + 1));
            found.push(RustPart::Module { name, paths: paths.clone(), inline });
        } else if follows(1, "!") && follows(2, "include") {
            found.extend(literal(tokens, at + 1).map(RustPart::Include));
        } else if follows(1, "!") && follows(2, "cfg_if") {
            for branch in tokens.outermost(tokens.inside(at)).filter(|&at| tokens.is(at, "{")) {
                found.extend(parts(tokens, tokens.inside(branch), depth + 1));
            }
        } else if follows(1, "!") {
            // Such as `cfg_net! { mod tcp; }`, which leaves its items as they are written.
            found.extend(parts(tokens, tokens.inside(at), depth + 1));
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
