//! Finds the comments and strings of a source file; all else is code.

use super::region::{Region, RegionKind};
use super::state::{Frame, Heredocs, Lexer, Step, Within};
use super::syntax::{Quirk, Quote, Syntax};
use super::text::{closer, is_word, line_end};

/// Gives `out` each comment and literal from `at` on. Returns where the code ends, which in PHP can
/// be before the file does.
pub(crate) fn lex(
    source: &[u8],
    mut at: usize,
    syntax: &Syntax,
    out: &mut dyn FnMut(Region),
) -> usize {
    let mut lexer = Lexer {
        source,
        syntax,
        frames: Vec::new(),
        heredocs: Heredocs::default(),
        code_start: at,
        closing_tags: None,
        code_end: at,
        line_start: at,
        no_guess_until: 0,
    };
    while let Some(&byte) = source.get(at) {
        if byte == b'?' && syntax.has(Quirk::Php) && lexer.has(at, "?>") {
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
    /// Reads what starts at `at`. `None` for one byte of ordinary code.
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
            return Some(Step::Skip(at + self.count_while(at, |byte| byte == b' ')));
        }
        if byte.is_ascii_alphanumeric() && !self.syntax.has(Quirk::QuoteOperators) {
            return Some(Step::Skip(
                at + self.count_while(at, |byte| byte.is_ascii_alphanumeric()),
            ));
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
            .or_else(|| self.multiline_opening(at))
            .or_else(|| self.special_literal(at))
            .or_else(|| self.string(at))
            .or_else(|| self.escaped(at))
    }

    fn comment(&self, at: usize) -> Option<Region> {
        let syntax = self.syntax;
        let mut blocks = syntax.block_comments.iter();
        if let Some((open, close)) = blocks.find(|(open, _)| self.has(at, open))
            // Ruby's `=begin` starts its line, and F#'s `(*)` multiplies.
            && (!open.starts_with('=') || self.byte_before(at) == b'\n')
            && !self.has(at, "(*)")
        {
            return Some(self.block_comment(at, open, close));
        }
        let open = syntax.line_comments.iter().find(|open| self.has(at, open))?;
        let start = at + open.len();
        let before = self.byte_before(at);
        let is_operator = |byte: &u8| b"!#$%&*+./<=>?@\\^|~:".contains(byte);
        let starts_word =
            before.is_ascii_whitespace() || (before == b';' && !syntax.has(Quirk::Yaml));
        if (syntax.has(Quirk::CommentsStartWords) && !starts_word)
            || (syntax.has(Quirk::CommentsStartLines) && self.code_end > self.line_start)
            || (syntax.has(Quirk::Php) && self.has(at, "#["))
            || (syntax.has(Quirk::DashOperators)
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
        let end = if syntax.has(Quirk::Php) {
            let ends = |at: &usize| b"\r\n".contains(&self.source[*at]) || self.has(*at, "?>");
            (start..self.source.len()).find(ends).unwrap_or(self.source.len())
        } else {
            line_end(self.source, at)
        };
        Some(self.region(RegionKind::LineComment, at, start..end, 0))
    }

    fn block_comment(&self, at: usize, open: &str, close: &str) -> Region {
        let nests = self.syntax.has(Quirk::NestedComments);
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
        let quote = self.syntax.quotes.iter().find(|quote| self.has(at, quote.open))?;
        let before = self.byte_before(at);
        // An escaped quote outside a string is the rest of one that was not closed.
        if (before == b'\\' && !quote.multiline && !self.syntax.has(Quirk::CodeEscapes))
            || (self.syntax.has(Quirk::Yaml) && !self.starts_yaml_value(at))
            || (quote.open == "'"
                && self.syntax.has(Quirk::Transposes)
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
            b'{' if self.syntax.has(Quirk::Php) => (!self.has(at, "{$")).then_some(1),
            b'{' => (quote.code == ["{"] && self.has(at, "{{")).then_some(2),
            b'\'' if quote.open == "''" => has_any(&["'''", "''$", "''\\"]).then_some(3),
            b'\'' if quote.open == "'" && quote.escape.is_none() => {
                // MySQL's `'it\'s'`, where the standard has `'C:\'`.
                let goes_on = self.rest(at + 1).first().is_some_and(u8::is_ascii_alphabetic);
                if self.syntax.has(Quirk::DollarQuotes) && self.byte_before(at) == b'\\' && goes_on
                {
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

    /// Skips a mark together with the next byte, which it escapes.
    fn escaped(&self, at: usize) -> Option<Step> {
        let syntax = self.syntax;
        let next = *self.source.get(at + 1)?;
        let escapes = match self.source[at] {
            b'\\' => syntax.has(Quirk::CodeEscapes) && !b"\r\n".contains(&next),
            b'$' => syntax.has(Quirk::DollarNames) && b"#\"'`%/$".contains(&next),
            b'?' if syntax.has(Quirk::QuestionCharacters) && !is_word(self.byte_before(at)) => {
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
}
