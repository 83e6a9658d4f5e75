//! The comments of a file, in any of the many languages in which review markers are found.

mod file_type;
mod markup;
mod syntaxes;

use crate::lexer::{Region, RegionKind, lex};
use crate::path::RepoPath;
use file_type::FileType;

/// Whether [`comments`] could find any in a file of this name. A file with no extension may be a
/// script, which only its first line tells.
pub fn can_have_comments(path: &RepoPath) -> bool {
    path.extension().is_empty() || FileType::of(path).is_some()
}

/// Gives `visit` the file's comments in order. A file of an unknown type has none.
pub fn comments(path: &RepoPath, source: &[u8], visit: &mut dyn FnMut(Region)) {
    let script = || FileType::of_script(source).filter(|_| can_have_comments(path));
    let keep = &mut |region: Region| {
        if region.kind != RegionKind::Literal {
            visit(region);
        }
    };
    match FileType::of(path).or_else(script) {
        Some(FileType::Code(syntax)) => _ = lex(source, 0, syntax, keep),
        Some(FileType::Markup(markup)) => markup::html(source, 0, markup, keep),
        Some(FileType::Markdown(flavor)) => markup::markdown(source, flavor, keep),
        None => {}
    }
}
