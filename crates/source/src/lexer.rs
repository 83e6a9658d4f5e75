//! Finds the comments and strings of a source file; all else is code.

use super::heredoc::Heredocs;
use super::jsx::Elements;
use super::language::{Language, Quirk, Quote};
use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    LineComment,
    BlockComment,
    Literal,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub kind: RegionKind,
    pub span: Span,
    /// Without the opening and closing marks.
    pub content: Span,
    /// Directly inside the braces of a JSX child.
    pub in_jsx_braces: bool,
}

/// What the lexer is in the middle of.
#[derive(Clone, Copy)]
pub(super) enum Frame {
    /// Code that `depth` open brackets later ends with `close`.
    Code { close: u8, depth: usize, within: Within },
    /// A JSX opening tag, with how many `<` of type arguments are open.
    Tag { has_children: bool, depth: usize },
    /// The children of a JSX element.
    Text,
}

#[derive(Clone, Copy)]
pub(super) enum Within {
    String(&'static Quote),
    Tag,
    Text,
}

pub(super) struct Lexer<'a> {
    pub(super) source: &'a [u8],
    pub(super) language: &'a Language,
    pub(super) frames: Vec<Frame>,
    pub(super) heredocs: Heredocs<'a>,
    pub(super) elements: Elements<'a>,
    /// Just after the last byte that was neither blank nor in a comment.
    pub(super) code_end: usize,
    pub(super) line_start: usize,
    /// Where the last literal that nothing closed gave out; trying again before it is quadratic.
    pub(super) no_guess_until: usize,
}

/// What was found at one place.
pub(super) enum Step {
    Region(Region),
    /// Code, up to here.
    Skip(usize),
}

/// Hands `out` the regions from `at` on, and returns where the code ends.
pub(super) fn lex(
    source: &[u8],
    mut at: usize,
    language: &Language,
    out: &mut dyn FnMut(Region),
) -> usize {
    let mut lexer = Lexer {
        source,
        language,
        frames: Vec::new(),
        heredocs: Heredocs::default(),
        elements: Elements::new(at),
        code_end: at,
        line_start: at,
        no_guess_until: 0,
    };
    while let Some(&byte) = source.get(at) {
        if byte == b'?' && language.has(Quirk::Php) && lexer.has(at, "?>") {
            break;
        }
        let mut is_code = !byte.is_ascii_whitespace();
        at = match lexer.step(at, byte) {
            Some(Step::Region(region)) => {
                let end = region.span.end;
                is_code &= region.kind == RegionKind::Literal;
                out(region);
                end
            }
            Some(Step::Skip(end)) => end.min(source.len()),
            None => at + 1,
        };
        if is_code {
            lexer.code_end = at;
        }
    }
    at
}

impl Lexer<'_> {
    fn step(&mut self, at: usize, byte: u8) -> Option<Step> {
        if matches!(self.frames.last(), Some(Frame::Text)) {
            return Some(self.jsx_text(at));
        }
        if byte == b'\n' {
            let body = self.body_after(at);
            self.line_start = at + 1;
            return body.map(Step::Region);
        }
        if byte == b' ' {
            return Some(Step::Skip(at + self.run(at, |byte| byte == b' ')));
        }
        if byte.is_ascii_alphanumeric() && !self.language.has(Quirk::QuoteOperators) {
            return Some(Step::Skip(at + self.run(at, |byte| byte.is_ascii_alphanumeric())));
        }
        if !byte.is_ascii_punctuation() {
            return self.quote_operator(at).map(Step::Region);
        }
        if let Some(comment) = self.comment(at) {
            return Some(Step::Region(comment));
        }
        if matches!(self.frames.last(), Some(Frame::Tag { .. })) {
            return self.jsx_tag(at);
        }
        self.bracket(at, byte)
            .or_else(|| self.jsx_start(at))
            .or_else(|| self.announcement(at))
            .or_else(|| self.special_literal(at))
            .or_else(|| self.string(at))
            .or_else(|| self.escaped(at))
    }

    pub(super) fn rest(&self, at: usize) -> &[u8] {
        self.source.get(at..).unwrap_or_default()
    }

    /// At most `limit` bytes from `at` on. Past a line end, CRLF would reach less far than LF.
    pub(super) fn line_ahead(&self, at: usize, limit: usize) -> &[u8] {
        let rest = self.rest(at);
        let ahead = rest.get(..limit).unwrap_or(rest);
        &ahead[..line_end(ahead, 0)]
    }

    pub(super) fn has(&self, at: usize, mark: &str) -> bool {
        let rest = self.rest(at);
        let mark = mark.as_bytes();
        mark.first().is_none_or(|first| rest.first() == Some(first)) && rest.starts_with(mark)
    }

    /// The byte before `at`; a line end at the start of the file.
    pub(super) fn before(&self, at: usize) -> u8 {
        self.source[..at].last().copied().unwrap_or(b'\n')
    }

    /// How many bytes from `at` on are `wanted`.
    pub(super) fn run(&self, at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        self.rest(at).iter().take_while(|byte| wanted(**byte)).count()
    }

    pub(super) fn region(
        &self,
        kind: RegionKind,
        start: usize,
        content: Span,
        close: usize,
    ) -> Region {
        let end = (content.end + close).min(self.source.len());
        let in_jsx_braces =
            matches!(self.frames.last(), Some(Frame::Code { depth: 0, within: Within::Text, .. }));
        let content = content.start.min(end)..content.end.min(end);
        Region { kind, span: start..end, content, in_jsx_braces }
    }

    /// A literal whose content runs from `from` to the next `close`.
    pub(super) fn literal_until(&self, at: usize, from: usize, close: &[u8]) -> Region {
        self.region(RegionKind::Literal, at, from..find(self.source, from, close), close.len())
    }

    fn comment(&self, at: usize) -> Option<Region> {
        let language = self.language;
        let mut blocks = language.block_comments.iter();
        if let Some((open, close)) = blocks.find(|(open, _)| self.has(at, open))
            // Ruby's `=begin` starts its line, and F#'s `(*)` multiplies.
            && (!open.starts_with('=') || self.before(at) == b'\n')
            && !self.has(at, "(*)")
        {
            return Some(self.block_comment(at, open, close));
        }
        let open = language.line_comments.iter().find(|open| self.has(at, open))?;
        let start = at + open.len();
        let before = self.before(at);
        let is_operator = |byte: &u8| b"!#$%&*+./<=>?@\\^|~:".contains(byte);
        let starts_word =
            before.is_ascii_whitespace() || (before == b';' && !language.has(Quirk::Yaml));
        if (language.has(Quirk::CommentsStartWords) && !starts_word)
            || (language.has(Quirk::CommentsStartLines) && self.code_end > self.line_start)
            || (language.has(Quirk::Php) && self.has(at, "#["))
            || (language.has(Quirk::DashOperators)
                && (is_operator(&before) || self.source.get(start).is_some_and(is_operator)))
        {
            return None;
        }
        if let Some(long) = self.long_bracket(start) {
            return Some(Region {
                kind: RegionKind::BlockComment,
                span: at..long.span.end,
                ..long
            });
        }
        let end = if language.has(Quirk::Php) {
            let ends = |at: &usize| b"\r\n".contains(&self.source[*at]) || self.has(*at, "?>");
            (start..self.source.len()).find(ends).unwrap_or(self.source.len())
        } else {
            line_end(self.source, at)
        };
        Some(self.region(RegionKind::LineComment, at, start..end, 0))
    }

    fn block_comment(&self, at: usize, open: &str, close: &str) -> Region {
        let nests = self.language.has(Quirk::NestedComments);
        let mut end = at + open.len();
        let mut depth = 1;
        while end < self.source.len() {
            if self.has(end, close) {
                depth -= 1;
                if depth == 0 {
                    break;
                }
                end += close.len();
            } else if nests && self.has(end, open) {
                depth += 1;
                end += open.len();
            } else {
                end += 1;
            }
        }
        self.region(RegionKind::BlockComment, at, at + open.len()..end, close.len())
    }

    /// Follows the brackets of code that is inside a string or an element.
    fn bracket(&mut self, at: usize, byte: u8) -> Option<Step> {
        let Some(Frame::Code { close, depth, within }) = self.frames.last_mut() else {
            return None;
        };
        if byte != *close {
            *depth += usize::from(closer(byte) == *close);
            return None;
        }
        if *depth > 0 {
            *depth -= 1;
            return None;
        }
        let within = *within;
        self.frames.pop();
        match within {
            Within::String(quote) => self.quoted(at, at + 1, quote).map(Step::Region),
            Within::Tag | Within::Text => Some(Step::Skip(at + 1)),
        }
    }

    fn string(&mut self, at: usize) -> Option<Step> {
        let quote = self.language.quotes.iter().find(|quote| self.has(at, quote.open))?;
        let before = self.before(at);
        // An escaped quote outside a string is the rest of one that was not closed.
        if (before == b'\\' && !quote.multiline && !self.language.has(Quirk::CodeEscapes))
            || (self.language.has(Quirk::Yaml) && !self.starts_yaml_value(at))
            || (quote.open == "'"
                && self.language.has(Quirk::Transposes)
                && (is_word(before) || b")]}.'".contains(&before)))
        {
            return None;
        }
        let prefixed = self.prefixed_string(at, quote);
        prefixed.or_else(|| self.quoted(at, at + quote.open.len(), quote)).map(Step::Region)
    }

    /// A string, or its piece up to the next code. A quote that its line does not close is none.
    fn quoted(&mut self, at: usize, from: usize, quote: &'static Quote) -> Option<Region> {
        if !quote.multiline && quote.open != quote.close && at < self.no_guess_until {
            return None;
        }
        let mut end = from;
        while let Some(&byte) = self.source.get(end) {
            if let Some(length) = self.false_end(end, quote) {
                end += length;
            } else if self.has(end, quote.close) {
                break;
            } else if let Some(open) = quote.code.iter().find(|open| self.has(end, open)) {
                let close = closer(self.source[end + open.len() - 1]);
                self.frames.push(Frame::Code { close, depth: 0, within: Within::String(quote) });
                return Some(self.region(RegionKind::Literal, at, from..end, open.len()));
            } else if Some(byte) == quote.escape {
                end += if self.has(end + 1, "\r\n") { 3 } else { 2 };
            } else if byte == b'\n' && !quote.multiline {
                self.no_guess_until = end;
                return None;
            } else {
                end += 1;
            }
        }
        Some(self.region(RegionKind::Literal, at, from..end, quote.close.len()))
    }

    /// The length of what looks like the end of the string's text, and is not.
    fn false_end(&self, at: usize, quote: &Quote) -> Option<usize> {
        let has_any = |marks: &[&str]| marks.iter().any(|mark| self.has(at, mark));
        match self.source[at] {
            b'{' if self.language.has(Quirk::Php) => (!self.has(at, "{$")).then_some(1),
            b'{' => (quote.code == ["{"] && self.has(at, "{{")).then_some(2),
            b'\'' if quote.open == "''" => has_any(&["'''", "''$", "''\\"]).then_some(3),
            b'\'' if quote.open == "'" && quote.escape.is_none() => {
                // MySQL's `'it\'s'`, where the standard has `'C:\'`.
                let goes_on = self.rest(at + 1).first().is_some_and(u8::is_ascii_alphabetic);
                if self.language.has(Quirk::DollarQuotes) && self.before(at) == b'\\' && goes_on {
                    return Some(1);
                }
                self.has(at, "''").then_some(2)
            }
            b'"' if quote.close == "\"" && quote.escape.is_none() => {
                self.has(at, "\"\"").then_some(2)
            }
            b'"' if quote.close == "\"\"\"" && quote.escape.is_none() => {
                self.has(at, "\"\"\"\"").then_some(1)
            }
            _ => None,
        }
    }

    /// A mark that takes the next one's meaning away.
    fn escaped(&self, at: usize) -> Option<Step> {
        let language = self.language;
        let next = *self.source.get(at + 1)?;
        let escapes = match self.source[at] {
            b'\\' => language.has(Quirk::CodeEscapes) && !b"\r\n".contains(&next),
            b'$' => language.has(Quirk::DollarNames) && b"#\"'`%/$".contains(&next),
            b'?' if language.has(Quirk::QuestionCharacters) && !is_word(self.before(at)) => {
                let ends = self.source.get(at + 2).is_none_or(|byte| b" \r\n,)]".contains(byte));
                if next == b'\\' {
                    return Some(Step::Skip(at + 2 + self.line_ahead(at + 2, 1).len()));
                }
                ends && next.is_ascii_punctuation()
            }
            _ => false,
        };
        escapes.then_some(Step::Skip(at + 2))
    }

    /// Whether a value can start here, so that `/` or `<` is no operator.
    pub(super) fn expects_value(&self) -> bool {
        const WORDS: &str = "return typeof case default yield await else if elsif unless when \
                             while and or not split grep";
        let before = &self.source[..self.code_end];
        let length = before.iter().rev().take(10).take_while(|byte| is_word(**byte)).count();
        match before {
            [] | [.., b'=', b'>'] => true,
            [.., b'+', b'+'] => false,
            // TypeScript's `value!`.
            [.., value, b'!'] if is_word(*value) || b")]".contains(value) => false,
            [.., last] if length == 0 => b"(,=:[!&|?;{+*%~^".contains(last),
            _ => WORDS.split(' ').any(|word| word.as_bytes() == &before[before.len() - length..]),
        }
    }
}

/// The mark that ends what `open` starts: the other bracket, or itself.
pub(super) fn closer(open: u8) -> u8 {
    match open {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        b'<' => b'>',
        other => other,
    }
}

/// Where `mark` next occurs, or the end.
pub(super) fn find(source: &[u8], from: usize, mark: &[u8]) -> usize {
    let found = source.get(from..).and_then(|rest| memchr::memmem::find(rest, mark));
    found.map_or(source.len(), |length| from + length)
}

pub fn line_end(source: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &source[from..]).map_or(source.len(), |length| from + length)
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}
