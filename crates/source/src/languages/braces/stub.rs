//! Where stubs go in a file whose tests are the methods of a class.

use super::declarations::{Dialect, Outline};
use crate::descriptor::SourceFile;
use crate::descriptor::stub::Frame;
use crate::lexer::{Syntax, Tokens};
use crate::path::RepoPath;

/// For the class that is named as the file is, or else the first. The stubs go at its end.
pub(crate) fn class_frame(
    path: &RepoPath,
    text: &str,
    syntax: &Syntax,
    dialect: &Dialect,
) -> Frame {
    let bytes = text.as_bytes();
    let tokens = &Tokens::new(bytes, syntax);
    let file = SourceFile { path, bytes, tokens };
    let classes = Outline::read(tokens, dialect).classes;
    let class = classes.iter().find(|class| class.name == path.stem()).or(classes.first());
    let before = class.and_then(|class| class.close).filter(|&at| tokens.is(at, "}"));
    let start = |at| file.indent_of(at).unwrap_or_else(|| file.token_bytes(at)).start;
    Frame { class: path.stem().to_owned(), before: before.map(start), ..Frame::default() }
}
