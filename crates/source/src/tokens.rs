//! Code as words, literals and marks, with comments gone and brackets paired.

use std::ops::Range;

use super::language::Language;
use super::lexer::{RegionKind, closer, is_word, lex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    Literal,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    /// For a literal, without its quotes.
    pub(super) text: &'a [u8],
    /// The indent, if this is the first token of its line.
    pub(super) indent: Option<usize>,
}

impl Token<'_> {
    pub(super) fn is(&self, code: &str) -> bool {
        // The first byte settles nearly every comparison, and spares a call.
        self.text.first() == code.as_bytes().first()
            && self.kind != TokenKind::Literal
            && self.text == code.as_bytes()
    }

    pub(super) fn is_any(&self, codes: &[&str]) -> bool {
        codes.iter().any(|code| self.is(code))
    }

    pub(super) fn string(&self) -> String {
        String::from_utf8_lossy(self.text).into_owned()
    }
}

/// A token as it is kept. A file can have one for each of its bytes, so it is small.
#[derive(Clone, Copy)]
struct Packed {
    start: u32,
    /// Its length; for an opening bracket, how many tokens on it is closed.
    extent: u32,
    /// One more than the indent; 0 if it is not the first token of its line.
    column: u16,
    kind: TokenKind,
    is_opener: bool,
}

pub(super) struct Tokens<'a> {
    source: &'a [u8],
    packed: Vec<Packed>,
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    /// The indices of the brackets that are still open.
    open: Vec<u32>,
    /// Where the line starts, until it has a token.
    line_start: Option<usize>,
}

impl Reader<'_> {
    /// Reads a stretch that has no comment or literal.
    fn code(&mut self, stretch: Range<usize>) {
        let source = self.tokens.source;
        let mut at = stretch.start;
        while at < stretch.end {
            let start = at;
            let byte = source[at];
            at += 1;
            if is_word(byte) {
                at += source[at..stretch.end].iter().take_while(|byte| is_word(**byte)).count();
                let kind = if byte.is_ascii_digit() { TokenKind::Number } else { TokenKind::Word };
                self.push(kind, start, start..at);
            } else if byte == b'\n' {
                self.line_start = Some(at);
            } else if !byte.is_ascii_whitespace() {
                self.push(TokenKind::Mark, start, start..at);
                self.pair(byte);
            }
        }
    }

    /// The token begins at `start`, which for a literal is before its `text`.
    fn push(&mut self, kind: TokenKind, start: usize, text: Range<usize>) {
        let column = self.line_start.take().map_or(0, |line| start.saturating_sub(line) + 1);
        self.tokens.packed.push(Packed {
            start: text.start as u32,
            extent: text.len() as u32,
            column: column.try_into().unwrap_or(u16::MAX),
            kind,
            is_opener: false,
        });
    }

    /// Notes the bracket that the last token, `mark`, opens or closes.
    fn pair(&mut self, mark: u8) {
        let Tokens { source, packed } = &mut self.tokens;
        let last = packed.len() - 1;
        let closes = |at: &mut u32| closer(source[packed[*at as usize].start as usize]) == mark;
        if matches!(mark, b'(' | b'[' | b'{') {
            (packed[last].is_opener, packed[last].extent) = (true, 0);
            self.open.push(last as u32);
        } else if let Some(opener) = self.open.pop_if(closes) {
            packed[opener as usize].extent = last as u32 - opener;
        }
    }
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a [u8], language: &Language) -> Self {
        let source = super::without_bom(source);
        // Far past the limit on source files. Every offset and index now fits 32 bits.
        let source = source.get(..u32::MAX as usize).unwrap_or(source);
        let packed = Vec::with_capacity((source.len() / 4).min(1024));
        let mut reader =
            Reader { tokens: Self { source, packed }, open: Vec::new(), line_start: Some(0) };
        let mut done = 0;
        lex(source, 0, language, &mut |region| {
            reader.code(done..region.span.start);
            done = region.span.end;
            if region.kind == RegionKind::Literal {
                reader.push(TokenKind::Literal, region.span.start, region.content);
            }
        });
        reader.code(done..source.len());
        reader.tokens
    }

    pub(super) fn all(&self) -> Range<usize> {
        0..self.packed.len()
    }

    pub(super) fn get(&self, index: usize) -> Option<Token<'a>> {
        self.packed.get(index).map(|packed| self.unpack(packed))
    }

    pub(super) fn iter(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Token<'a>> {
        self.packed.get(range).unwrap_or_default().iter().map(|packed| self.unpack(packed))
    }

    fn unpack(&self, packed: &Packed) -> Token<'a> {
        let length = if packed.is_opener { 1 } else { packed.extent as usize };
        Token {
            kind: packed.kind,
            text: &self.source[packed.start as usize..][..length],
            indent: usize::from(packed.column).checked_sub(1),
        }
    }

    pub(super) fn is(&self, index: usize, code: &str) -> bool {
        // As in `Token::is`, the first byte spares most of the work.
        self.packed.get(index).is_some_and(|packed| {
            self.source.get(packed.start as usize) == code.as_bytes().first()
                && self.unpack(packed).is(code)
        })
    }

    /// Whether the token `back` places before `index` is `code`.
    pub(super) fn is_before(&self, index: usize, back: usize, code: &str) -> bool {
        index.checked_sub(back).is_some_and(|at| self.is(at, code))
    }

    pub(super) fn literal(&self, index: usize) -> Option<String> {
        self.get(index).filter(|token| token.kind == TokenKind::Literal).map(|token| token.string())
    }

    pub(super) fn word(&self, index: usize) -> Option<String> {
        self.get(index).filter(|token| token.kind == TokenKind::Word).map(|token| token.string())
    }

    /// The index after the token at `index`, or after the whole group if it opens one.
    pub(super) fn after(&self, index: usize) -> usize {
        let opener = self.packed.get(index).filter(|packed| packed.is_opener);
        index + opener.map_or(0, |opener| opener.extent as usize) + 1
    }

    /// What the bracket at `index` encloses.
    pub(super) fn inside(&self, index: usize) -> Range<usize> {
        index + 1..(self.after(index) - 1).max(index + 1)
    }

    /// The indices in `range` that no bracket within it encloses.
    pub(super) fn outermost(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = usize> + Clone + '_ {
        std::iter::successors(Some(range.start), |index| Some(self.after(*index)))
            .take_while(move |index| *index < range.end)
    }

    /// The first `code` in `range` that no bracket within it encloses.
    pub(super) fn find(&self, range: Range<usize>, code: &str) -> Option<usize> {
        self.outermost(range).find(|&at| self.is(at, code))
    }

    /// The code of `range` with no blanks, and `""` for each literal.
    pub(super) fn code(&self, range: Range<usize>) -> String {
        let mut code = String::with_capacity(64);
        for token in self.iter(range).take(200) {
            match token.kind {
                TokenKind::Literal => code.push_str("\"\""),
                TokenKind::Mark if let [byte @ ..0x80] = token.text => code.push(char::from(*byte)),
                _ => code.push_str(&String::from_utf8_lossy(token.text)),
            }
        }
        code
    }
}
