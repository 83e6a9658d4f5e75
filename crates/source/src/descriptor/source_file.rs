//! A file as a language's module is given it.

use std::ops::Range;

use crate::lexer::Tokens;
use crate::path::RepoPath;

/// A file whose tests or functions are to be found.
pub(crate) struct SourceFile<'a> {
    pub(crate) path: &'a RepoPath,
    pub(crate) bytes: &'a [u8],
    pub(crate) tokens: &'a Tokens<'a>,
}

impl SourceFile<'_> {
    /// The bytes of the tokens in `range`. A literal at either end is without its outer quotes.
    pub(crate) fn bytes_of(&self, range: Range<usize>) -> Range<usize> {
        self.tokens.byte_range(self.bytes, &range)
    }

    /// The bytes of the token at `index`.
    pub(crate) fn token_bytes(&self, index: usize) -> Range<usize> {
        self.bytes_of(index..index + 1)
    }

    /// The tokens in `range` as they are written, on one line.
    pub(crate) fn text_of(&self, range: Range<usize>) -> String {
        let text = String::from_utf8_lossy(&self.bytes[self.bytes_of(range)]);
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    /// The blanks before the token at `index`, if it is the first of its line.
    pub(crate) fn indent_of(&self, index: usize) -> Option<Range<usize>> {
        self.tokens.get(index)?.indent?;
        let before = &self.bytes[..self.token_bytes(index).start];
        let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let blanks = before[start..].iter().take_while(|byte| b" \t".contains(byte)).count();
        Some(start..start + blanks)
    }
}
