//! A comment or string literal, as the lexer reports it.

use std::ops::Range;

/// What a [`Region`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    /// A comment that ends with its line.
    LineComment,
    /// A comment with a closing mark.
    BlockComment,
    /// A string, character, regular expression or other quoted text.
    Literal,
}

/// A stretch of a file that is not code.
#[derive(Clone, Debug)]
pub struct Region {
    /// Whether it is a comment or a literal.
    pub kind: RegionKind,
    /// Its bytes, with the opening and closing marks.
    pub span: Range<usize>,
    /// Its bytes without those marks.
    pub content: Range<usize>,
    /// Whether it stands directly inside the braces of a JSX child, as in `{/* … */}`.
    pub in_jsx_braces: bool,
}
