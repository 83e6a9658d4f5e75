//! A file's text: decoding it, finding its lines, and replacing parts of it.

use std::sync::OnceLock;

use crate::{Problem, ProblemKind, Span};

/// The size of the largest document that accord reads.
pub const MAX_DOCUMENT_BYTES: u64 = 4 * 1024 * 1024;
/// The deepest nesting of Markdown or YAML that accord reads.
pub(crate) const MAX_DEPTH: usize = 64;

/// The byte order mark that some editors put at the start of a file.
pub(super) const BOM: char = '\u{feff}';

/// A file's UTF-8 text exactly as it is stored, with its byte order mark and line endings.
#[derive(Clone, Debug, Default)]
pub struct Text {
    content: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// An edit that replaces one range of a [`Text`]. Apply it with [`Text::spliced`].
#[derive(Clone, Debug)]
pub struct Splice {
    /// The bytes to replace.
    pub span: Span,
    /// The new text. Write line endings as `\n`; they are converted to the document's own.
    pub with: String,
}

impl Splice {
    /// Replaces `span` with `with`.
    pub fn replace(span: Span, with: impl Into<String>) -> Self {
        Self { span, with: with.into() }
    }

    /// Inserts `with` at the byte offset `at`.
    pub fn insert(at: usize, with: impl Into<String>) -> Self {
        Self::replace(at..at, with)
    }
}

/// Why a file's bytes cannot be read as a document.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct DecodeError {
    /// The text before the error, from which the problem gets its line number.
    pub readable: Text,
    /// What is wrong, and what to do about it.
    pub problem: Problem,
}

impl DecodeError {
    /// An error that lies right after the bytes `readable`.
    fn after(readable: &[u8], message: impl Into<String>, help: &str) -> Box<Self> {
        let readable = Text::from(String::from_utf8_lossy(readable).into_owned());
        let end = readable.content.len();
        let problem = Problem::new(ProblemKind::Unreadable, end..end, message, help);
        Box::new(Self { readable, problem })
    }

    /// The error for a file of this many bytes, which is more than [`MAX_DOCUMENT_BYTES`].
    pub fn too_large(bytes: u64) -> Box<Self> {
        let message = format!("the file is too large: {bytes} bytes, and the limit is 4 MiB");
        Self::after(b"", message, "move logs and data out of the document and link to them")
    }

    /// The error for a symbolic link or a submodule where a document should be.
    pub fn link() -> Box<Self> {
        let message = "this is a symbolic link or a submodule, which accord does not follow";
        Self::after(b"", message, "put the document itself here")
    }
}

impl From<String> for Text {
    fn from(content: String) -> Self {
        Self { content, line_starts: OnceLock::new() }
    }
}

impl From<&str> for Text {
    fn from(content: &str) -> Self {
        Self::from(content.to_owned())
    }
}

impl Text {
    /// Checks that `bytes` are UTF-8 with LF or CRLF line endings, and not too large.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, Box<DecodeError>> {
        const SAVE: &str = "save the file in the UTF-8 encoding";
        if bytes.len() as u64 > MAX_DOCUMENT_BYTES {
            return Err(DecodeError::too_large(bytes.len() as u64));
        }
        if memchr::memchr(0, &bytes).is_some() {
            let message = "the file's encoding is not UTF-8: it has NUL bytes, as UTF-16 does";
            return Err(DecodeError::after(b"", message, SAVE));
        }
        let lone_cr = memchr::memchr_iter(b'\r', &bytes)
            .find(|&at| bytes.get(at + 1).is_some_and(|next| *next != b'\n'));
        if let Some(at) = lone_cr {
            let message = "a line ends in a lone carriage return (CR)";
            let help = "save the file with LF or CRLF line endings";
            return Err(DecodeError::after(&bytes[..at], message, help));
        }
        String::from_utf8(bytes).map(Self::from).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            DecodeError::after(valid, "the file's encoding is not UTF-8", SAVE)
        })
    }

    /// The whole text, with its byte order mark if it has one.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// Where the content begins: after the BOM, if there is one.
    pub(crate) fn start(&self) -> usize {
        if self.content.starts_with(BOM) { BOM.len_utf8() } else { 0 }
    }

    /// The text without its byte order mark.
    pub(crate) fn without_bom(&self) -> &str {
        &self.content[self.start()..]
    }

    /// The number of the line that holds `offset`, counted from 1.
    pub fn line_number(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The line that holds `offset`, without its line end.
    pub fn line_span(&self, offset: usize) -> Span {
        self.numbered_line(self.line_number(offset))
    }

    /// The 1-based line `number`, without its line end; empty past the last line.
    pub(crate) fn numbered_line(&self, number: usize) -> Span {
        let start_of = |index| self.line_starts().get(index).copied().unwrap_or(self.content.len());
        let start = start_of(number.saturating_sub(1)).max(self.start());
        let line = self.content.get(start..start_of(number)).unwrap_or_default();
        start..start + line.trim_end_matches(['\n', '\r']).len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.content.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        })
    }

    /// The text of `span`, widened to whole characters.
    pub fn slice(&self, span: &Span) -> &str {
        let start = self.content.floor_char_boundary(span.start);
        &self.content[start..self.content.ceil_char_boundary(span.end).max(start)]
    }

    /// A copy with `splices` applied. They must not overlap. Every other byte stays as it is.
    pub fn spliced(&self, mut splices: Vec<Splice>) -> Text {
        splices.sort_by_key(|splice| splice.span.start);
        let mut out = String::with_capacity(self.content.len());
        let mut done = 0;
        for Splice { span, with } in splices {
            out.push_str(self.slice(&(done..span.start)));
            out.push_str(&with.replace('\n', self.line_end_near(span.start)));
            done = span.end.max(done);
        }
        out.push_str(self.slice(&(done..self.content.len())));
        Text::from(out)
    }

    fn line_end_near(&self, offset: usize) -> &'static str {
        let (before, after) = self.content.split_at(self.content.floor_char_boundary(offset));
        let nearest = after.find('\n').map(|at| before.len() + at).or_else(|| before.rfind('\n'));
        if nearest.is_some_and(|at| self.content[..at].ends_with('\r')) { "\r\n" } else { "\n" }
    }
}

/// The lines of `source` within `span`, each trimmed and with the span of what remains.
pub(crate) fn trimmed_lines<'a>(
    source: &'a str,
    span: &Span,
) -> impl Iterator<Item = (Span, &'a str)> + use<'a> {
    let mut next = span.start;
    let mut left = source.get(span.clone()).unwrap_or_default();
    std::iter::from_fn(move || {
        let length = memchr::memchr(b'\n', left.as_bytes()).map_or(left.len(), |at| at + 1);
        let line;
        (line, left) = left.split_at_checked(length).filter(|_| length > 0)?;
        let rest = line.trim_start();
        let start = next + line.len() - rest.len();
        let trimmed = rest.trim_end();
        next += line.len();
        Some((start..start + trimmed.len(), trimmed))
    })
}
