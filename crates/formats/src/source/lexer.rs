//! Finds the comments and strings of a source file; all else is code.

use super::language::{Language, Quirk, Quote};
use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RegionKind {
    Comment,
    Literal,
}

#[derive(Clone, Debug)]
pub(super) struct Region {
    pub(super) kind: RegionKind,
    pub(super) span: Span,
    /// Without the opening and closing marks.
    pub(super) content: Span,
}

struct Lexer<'a> {
    source: &'a [u8],
    language: &'a Language,
    /// For each open `${`, how many braces are open inside it.
    interpolations: Vec<usize>,
    /// Just after the last byte that was neither blank nor in a comment.
    code_end: usize,
    /// Where the last pattern that nothing closed gave out; trying again before it is quadratic.
    no_regex_until: usize,
}

pub(super) fn regions(source: &[u8], language: &Language) -> Vec<Region> {
    let mut lexer =
        Lexer { source, language, interpolations: Vec::new(), code_end: 0, no_regex_until: 0 };
    let (mut regions, mut at) = (Vec::new(), 0);
    while let Some(&byte) = source.get(at) {
        let region = if byte.is_ascii_punctuation() {
            lexer.comment(at).or_else(|| lexer.literal(at))
        } else {
            None
        };
        at = region.as_ref().map_or(at + 1, |region| region.span.end);
        if !byte.is_ascii_whitespace()
            && region.as_ref().is_none_or(|r| r.kind == RegionKind::Literal)
        {
            lexer.code_end = at;
        }
        regions.extend(region);
    }
    regions
}

impl Lexer<'_> {
    fn has(&self, at: usize, mark: &str) -> bool {
        self.source.get(at..).is_some_and(|rest| rest.starts_with(mark.as_bytes()))
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.source[from..])
            .map_or(self.source.len(), |length| from + length)
    }

    fn region(&self, kind: RegionKind, start: usize, content: Span, close: usize) -> Region {
        let end = (content.end + close).min(self.source.len());
        Region { kind, span: start..end, content: content.start.min(end)..content.end.min(end) }
    }

    fn comment(&self, at: usize) -> Option<Region> {
        if let Some((open, close)) =
            self.language.block_comments.iter().find(|(open, _)| self.has(at, open))
        {
            let (mut end, mut depth) = (at + open.len(), 1);
            while end < self.source.len() {
                if self.has(end, close) {
                    depth -= 1;
                    if depth == 0 {
                        break;
                    }
                    end += close.len();
                } else if self.language.has(Quirk::NestedComments) && self.has(end, open) {
                    depth += 1;
                    end += open.len();
                } else {
                    end += 1;
                }
            }
            return Some(self.region(RegionKind::Comment, at, at + open.len()..end, close.len()));
        }
        let open = self.language.line_comments.iter().find(|open| self.has(at, open))?;
        Some(self.region(RegionKind::Comment, at, at + open.len()..self.line_end(at), 0))
    }

    fn literal(&mut self, at: usize) -> Option<Region> {
        if self.language.has(Quirk::RustLiterals)
            && let Some(region) = self.raw_string(at).or_else(|| self.character(at))
        {
            return Some(region);
        }
        if self.language.has(Quirk::ScriptLiterals)
            && let Some(region) = self.template(at).or_else(|| self.regex(at))
        {
            return Some(region);
        }
        let quote = self.language.quotes.iter().find(|quote| self.has(at, quote.open))?;
        // An escaped quote outside a string is the rest of one that was not closed.
        if self.source[..at].ends_with(b"\\") {
            return None;
        }
        self.quoted(at, quote)
    }

    /// A quote that its line does not close is no string: an apostrophe in JSX text, say.
    fn quoted(&self, at: usize, quote: &Quote) -> Option<Region> {
        let mut end = at + quote.open.len();
        while end < self.source.len() && !self.has(end, quote.close) {
            end += match self.source[end] {
                b'\\' if quote.escapes => {
                    if self.has(end + 1, "\r\n") {
                        3
                    } else {
                        2
                    }
                }
                b'\n' if !quote.multiline => return None,
                _ => 1,
            };
        }
        Some(self.region(RegionKind::Literal, at, at + quote.open.len()..end, quote.close.len()))
    }

    fn raw_string(&self, at: usize) -> Option<Region> {
        let before = self.source[..at].strip_suffix(b"r")?;
        let before =
            before.strip_suffix(b"b").or_else(|| before.strip_suffix(b"c")).unwrap_or(before);
        let hashes = self.source[at..].iter().take_while(|byte| **byte == b'#').count();
        if before.last().is_some_and(|byte| is_word(*byte)) || !self.has(at + hashes, "\"") {
            return None;
        }
        let (start, close) = (at + hashes + 1, format!("\"{}", "#".repeat(hashes)));
        let length = memchr::memmem::find(&self.source[start..], close.as_bytes());
        Some(self.region(
            RegionKind::Literal,
            at,
            start..length.map_or(self.source.len(), |n| start + n),
            close.len(),
        ))
    }

    /// `'x'` or `'\n'`, but not the lifetime `'x`.
    fn character(&self, at: usize) -> Option<Region> {
        let rest = self.source[at..].strip_prefix(b"'")?;
        let length = match *rest.first()? {
            b'\\' => 2 + rest.get(2..)?.iter().take(10).position(|byte| *byte == b'\'')?,
            first => (first.leading_ones() as usize).max(1),
        };
        self.has(at + 1 + length, "'")
            .then(|| self.region(RegionKind::Literal, at, at + 1..at + 1 + length, 1))
    }

    /// One piece of a template: from its backtick or a `}` to the next `${` or backtick.
    fn template(&mut self, at: usize) -> Option<Region> {
        match (self.source[at], self.interpolations.last_mut()) {
            (b'`', _) => {}
            (b'}', Some(0)) => drop(self.interpolations.pop()),
            (b'{', Some(open)) => {
                *open += 1;
                return None;
            }
            (b'}', Some(open)) => {
                *open -= 1;
                return None;
            }
            _ => return None,
        }
        let mut end = at + 1;
        while end < self.source.len() && !self.has(end, "`") && !self.has(end, "${") {
            end += if self.source[end] == b'\\' { 2 } else { 1 };
        }
        let interpolates = self.has(end, "${");
        if interpolates {
            self.interpolations.push(0);
        }
        Some(self.region(RegionKind::Literal, at, at + 1..end, 1 + usize::from(interpolates)))
    }

    /// A `/` starts a regular expression where a value is expected, and divides elsewhere.
    fn regex(&mut self, at: usize) -> Option<Region> {
        let before = &self.source[..self.code_end];
        let expects_value = before.last().is_none_or(|byte| b"(,=:[!&|?;{+*%~^".contains(byte))
            || ["=>", "return", "typeof", "case"]
                .iter()
                .any(|word| before.ends_with(word.as_bytes()));
        if self.source[at] != b'/' || !expects_value || at < self.no_regex_until {
            return None;
        }
        let (mut end, mut in_class) = (at + 1, false);
        while let Some(byte) = self.source.get(end).filter(|byte| **byte != b'\n') {
            match byte {
                b'\\' => end += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => {
                    return Some(self.region(RegionKind::Literal, at, at + 1..end, 1));
                }
                _ => {}
            }
            end += 1;
        }
        self.no_regex_until = end;
        None
    }
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}
