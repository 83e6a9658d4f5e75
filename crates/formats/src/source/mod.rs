//! Source code, read as bytes: its comments, the tests it defines, and whether they could fail.

mod bodies;
mod definition;
mod go;
mod heredoc;
mod hollow;
mod javascript;
mod jsx;
mod language;
mod languages;
mod lexer;
mod literals;
mod markup;
mod python;
mod rust;
mod rust_modules;
mod syntax;
mod tokens;
pub mod transplant;

use crate::RepoPath;
pub use bodies::{test_body, tests_with_bodies};
pub use definition::{Definition, TestState, fills};
use definition::{Found, scope};
use language::Tests;
pub(crate) use lexer::{Region, RegionKind, line_end};
pub use rust_modules::{RustPart, rust_parts};
use syntax::Syntax;
use tokens::Tokens;

/// The largest source file that is read.
pub const MAX_SOURCE_BYTES: u64 = 16 * 1024 * 1024;

pub fn has_test_finder(path: &RepoPath) -> bool {
    matches!(Syntax::of(path), Some(Syntax::Code(language)) if language.tests.is_some())
}

/// A file with no extension may be a script, which only its first line tells.
pub(crate) fn can_have_comments(path: &RepoPath) -> bool {
    path.extension().is_empty() || Syntax::of(path).is_some()
}

/// The file's comments in order; none in an unknown language.
pub(crate) fn comments(path: &RepoPath, source: &[u8]) -> Vec<Region> {
    let script = || Syntax::of_script(source).filter(|_| can_have_comments(path));
    let mut regions = Vec::new();
    match Syntax::of(path).or_else(script) {
        Some(Syntax::Code(language)) => regions = lexer::regions(source, language),
        Some(Syntax::Markup(markup)) => markup::html(source, 0, markup, &mut regions),
        Some(syntax @ (Syntax::Markdown | Syntax::Mdx)) => {
            markup::markdown(source, syntax, &mut regions)
        }
        None => {}
    }
    regions.retain(|region| region.kind != RegionKind::Literal);
    regions
}

/// What the file defines; `None` for a language whose tests accord cannot find.
pub fn definitions(path: &RepoPath, source: &[u8]) -> Option<Vec<Definition>> {
    let (_, found) = find(path, source)?;
    Some(found.into_iter().map(|found| found.definition).collect())
}

fn find<'a>(path: &RepoPath, source: &'a [u8]) -> Option<(Tokens<'a>, Vec<Found>)> {
    let Syntax::Code(language) = Syntax::of(path)? else { return None };
    let finder = language.tests?;
    let tokens = Tokens::new(source, language);
    let found = match finder {
        Tests::Rust => rust::find(&tokens),
        Tests::Python => python::find(&tokens),
        Tests::JavaScript => javascript::find(&tokens),
        Tests::Go => go::find(&tokens, path, source),
    };
    Some((tokens, found))
}

pub(crate) fn without_bom(source: &[u8]) -> &[u8] {
    source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source)
}
