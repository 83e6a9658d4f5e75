//! Source code, read as bytes: its comments, the tests it defines, and whether they could fail.

mod assertions;
mod bodies;
mod catalog;
mod definition;
mod digest;
mod go;
mod heredoc;
mod hollow;
mod javascript;
mod javascript_options;
mod jsx;
mod language;
mod languages;
mod lexer;
mod literals;
mod markup;
mod path;
mod python;
mod rust;
mod rust_modules;
mod scope;
mod surroundings;
mod syntax;
mod tokens;
pub mod transplant;

pub use assertions::{TestBody, TestFile};
pub use bodies::{test_body, tests_with_bodies};
pub use catalog::Catalog;
use definition::Found;
pub use definition::{Definition, TestState, fills, fixed_pieces};
pub use digest::Digest;
pub use go::go_suite_starts;
use language::Tests;
pub use lexer::{Region, RegionKind, line_end};
pub use path::RepoPath;
pub use rust_modules::{RustPart, rust_parts};
pub use scope::Scope;
use syntax::Syntax;
use tokens::Tokens;

type Span = std::ops::Range<usize>;

/// The deepest nesting of modules, classes or suites that is read.
const MAX_DEPTH: usize = 64;

/// The largest source file that is read.
pub const MAX_SOURCE_BYTES: u64 = 16 * 1024 * 1024;

pub fn has_test_finder(path: &RepoPath) -> bool {
    matches!(Syntax::of(path), Some(Syntax::Code(language)) if language.tests.is_some())
}

/// A file with no extension may be a script, which only its first line tells.
pub fn can_have_comments(path: &RepoPath) -> bool {
    path.extension().is_empty() || Syntax::of(path).is_some()
}

/// Hands `visit` the file's comments in order; none in an unknown language.
pub fn comments(path: &RepoPath, source: &[u8], visit: &mut dyn FnMut(Region)) {
    let script = || Syntax::of_script(source).filter(|_| can_have_comments(path));
    let keep = &mut |region: Region| {
        if region.kind != RegionKind::Literal {
            visit(region);
        }
    };
    match Syntax::of(path).or_else(script) {
        Some(Syntax::Code(language)) => _ = lexer::lex(source, 0, language, keep),
        Some(Syntax::Markup(markup)) => markup::html(source, 0, markup, keep),
        Some(syntax @ (Syntax::Markdown | Syntax::Mdx)) => markup::markdown(source, syntax, keep),
        None => {}
    }
}

/// What the file defines; `None` for a language whose tests accord cannot find.
pub fn definitions(path: &RepoPath, source: &[u8]) -> Option<Vec<Definition>> {
    let found = find(path, source)?.1;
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

pub fn without_bom(source: &[u8]) -> &[u8] {
    source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source)
}
