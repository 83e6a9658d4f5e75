//! A document's text: decoding, lines and byte splices.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::{Problem, ProblemKind, Span};

/// The largest document that is read.
pub const MAX_DOCUMENT_BYTES: u64 = 4 * 1024 * 1024;
/// The deepest nesting of Markdown or YAML that is read.
pub(crate) const MAX_DEPTH: usize = 64;

const BOM: char = '\u{feff}';

/// UTF-8 text exactly as it is stored, with its BOM and line ends.
#[derive(Clone, Debug, Default)]
pub struct Text {
    content: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// One replacement of bytes. `with` uses `\n`; it is written with the document's own line end.
#[derive(Clone, Debug)]
pub struct Splice {
    pub span: Span,
    pub with: String,
}

impl Splice {
    pub fn replace(span: Span, with: impl Into<String>) -> Self {
        Self { span, with: with.into() }
    }

    pub fn insert(at: usize, with: impl Into<String>) -> Self {
        Self::replace(at..at, with)
    }
}

/// Bytes that are not a document's text. `readable` is what came before the fault, so that the
/// problem can be given a line.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct DecodeError {
    pub readable: Text,
    pub problem: Problem,
}

impl DecodeError {
    fn after(readable: &[u8], message: impl Into<String>, help: &str) -> Box<Self> {
        let readable = Text::from(String::from_utf8_lossy(readable).into_owned());
        let end = readable.content.len();
        let problem = Problem::new(ProblemKind::Unreadable, end..end, message, help);
        Box::new(Self { readable, problem })
    }

    pub fn too_large(bytes: u64) -> Box<Self> {
        let message = format!("the file is too large: {bytes} bytes, and the limit is 4 MiB");
        Self::after(b"", message, "move logs and data out of the document and link to them")
    }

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

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// Where the content begins: after the BOM, if there is one.
    pub(crate) fn start(&self) -> usize {
        if self.content.starts_with(BOM) { BOM.len_utf8() } else { 0 }
    }

    /// The 1-based line that holds `offset`.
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

    /// Applies splices that do not overlap. Every other byte stays.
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

/// Each line within `span` of `source`, trimmed, with the place of what is left.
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

/// `text` on one line, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    as_one_line(text).into_owned()
}

/// As [`one_line`], with no copy of a text that is one already.
pub(crate) fn as_one_line(text: &str) -> Cow<'_, str> {
    // Every cell and line of every document comes through here, and most need no work.
    let text = text.trim_ascii();
    if is_plain(text.as_bytes()) {
        return text.into();
    }
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut line = String::with_capacity(text.len());
    for word in words.filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line.into()
}

/// Whether `bytes` are printable ASCII, with no two spaces together.
fn is_plain(bytes: &[u8]) -> bool {
    const WIDTH: usize = 16;
    let is_printable = |byte: &u8| (b' '..=b'~').contains(byte);
    let pairs_are_plain = |part: &[u8]| {
        let pairs = part.iter().zip(part.iter().skip(1));
        pairs.fold(true, |all, (a, b)| all & is_printable(a) & ((*a != b' ') | (*b != b' ')))
    };
    // The compiler checks a part of fixed length all at once. The last one overlaps the others.
    let Some(last) = bytes.last_chunk::<{ WIDTH + 1 }>() else {
        return pairs_are_plain(bytes) && bytes.last().is_none_or(is_printable);
    };
    let parts = bytes.array_windows::<{ WIDTH + 1 }>().step_by(WIDTH);
    parts.chain([last]).all(|part| pairs_are_plain(part)) && is_printable(&last[WIDTH])
}

/// [`as_one_line`] of `text` with each `old` replaced.
pub(crate) fn one_line_replacing<'a>(text: &'a str, old: &str, new: &str) -> Cow<'a, str> {
    match replaced(text, old, new) {
        Cow::Borrowed(same) => as_one_line(same),
        Cow::Owned(changed) => one_line(&changed).into(),
    }
}

/// As `str::replace`, which is slow to find that there is nothing to replace.
pub(crate) fn replaced<'a>(text: &'a str, old: &str, new: &str) -> Cow<'a, str> {
    if split_at_mark(text, old).is_some() { text.replace(old, new).into() } else { text.into() }
}

/// As `str::split_once`, which takes longer to prepare its search than a short text is worth.
pub(crate) fn split_at_mark<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let mut starts = memchr::memchr_iter(mark.bytes().next()?, text.as_bytes());
    starts.find_map(|at| Some((text.get(..at)?, text.get(at..)?.strip_prefix(mark)?)))
}

/// Pasted text has no-break spaces after its bullets, where Markdown would see no list at all.
pub(crate) fn with_plain_margins(text: &str) -> String {
    let line = |line: &str| {
        let is_margin =
            |c: char| c.is_whitespace() || c.is_ascii_digit() || "#-*+.)>[]".contains(c);
        let (margin, rest) = line.split_at(line.len() - line.trim_start_matches(is_margin).len());
        format!("{}{rest}\n", margin.replace('\u{a0}', " "))
    };
    text.lines().map(line).collect()
}

/// `text` cut to `limit` characters, with an ellipsis where it was cut.
pub fn shortened(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// The letters and digits of a label in lower case, so that `**Wish ID:**` equals `wish_id`.
pub(crate) fn label_key(label: &str) -> String {
    label.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What is left of a text without the characters that a formatter adds, drops or swaps.
pub fn unformatted(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().filter(|&c| !c.is_whitespace() && c != BOM && !"*_-+|:`~\\\"'#".contains(c))
}

/// What a sentence says, whatever its letter case, spacing, code marks or final stop.
pub fn wording(text: &str) -> String {
    let plain = replaced(&replaced(text, "**", ""), "`", "").to_lowercase();
    one_line(&plain).trim_end_matches(['.', '。']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flaw_is_seen_at_any_place_in_a_line_of_any_length() {
        for length in 0..70 {
            assert!(is_plain("x".repeat(length).as_bytes()));
            for (at, flaw) in (0..=length).flat_map(|at| ["  ", "\t", "é"].map(|flaw| (at, flaw)))
            {
                let line = "x".repeat(at) + flaw + &"x".repeat(length - at);
                assert!(!is_plain(line.as_bytes()), "{line:?}");
            }
        }
    }
}
