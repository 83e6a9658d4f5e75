//! Code as words, literals and marks, with comments gone and brackets paired.

use std::ops::Range;

use super::region::RegionKind;
use super::scan::lex;
use super::syntax::{Quirk, Syntax};
use super::text::{closer, is_word, without_bom};

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// An identifier or keyword.
    Word,
    Number,
    /// A string, character or regular expression.
    Literal,
    /// One byte of punctuation.
    Mark,
}

/// One word, number, literal or mark.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: TokenKind,
    /// For a literal, without its quotes.
    pub(crate) text: &'a [u8],
    /// The indent, if this is the first token of its line.
    pub(crate) indent: Option<usize>,
}

impl Token<'_> {
    /// Whether this is the word or mark `code`. A literal never is.
    pub(crate) fn is(&self, code: &str) -> bool {
        // The first byte settles nearly every comparison, and spares a call.
        self.text.first() == code.as_bytes().first()
            && self.kind != TokenKind::Literal
            && self.text == code.as_bytes()
    }

    pub(crate) fn is_any(&self, codes: &[&str]) -> bool {
        codes.iter().any(|code| self.is(code))
    }

    pub(crate) fn string(&self) -> String {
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

/// The tokens of a file. Finders refer to them by index.
pub(crate) struct Tokens<'a> {
    source: &'a [u8],
    packed: Vec<Packed>,
}

/// Builds [`Tokens`] from what lies between the regions of the lexer.
struct Reader<'a> {
    tokens: Tokens<'a>,
    /// The indices of the brackets that are still open.
    open: Vec<u32>,
    /// Where the line starts, until it has a token.
    line_start: Option<usize>,
    /// For each `#if` that is open, the brackets that were open at the end of its first branch.
    /// `None` in a language without a preprocessor.
    branches: Option<Vec<Option<Vec<u32>>>>,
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
                if byte == b'#' && self.line_start.is_some() {
                    self.directive(&source[at..stretch.end]);
                }
                self.push(TokenKind::Mark, start, start..at);
                self.pair(byte);
            }
        }
    }

    /// Follows `#if`, so that only its first branch pairs brackets with the code around it.
    fn directive(&mut self, rest: &[u8]) {
        let Some(branches) = &mut self.branches else { return };
        let word = rest.trim_ascii_start();
        if word.starts_with(b"if") {
            branches.push(None);
        } else if let Some(first) = branches.last_mut().filter(|_| word.starts_with(b"el")) {
            first.get_or_insert(std::mem::take(&mut self.open));
        } else if word.starts_with(b"endif")
            && let Some(Some(first)) = branches.pop()
        {
            self.open = first;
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
            packed[last].is_opener = true;
            packed[last].extent = 0;
            self.open.push(last as u32);
        } else if let Some(opener) = self.open.pop_if(closes) {
            packed[opener as usize].extent = last as u32 - opener;
        }
    }
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(source: &'a [u8], syntax: &Syntax) -> Self {
        let source = without_bom(source);
        // Far past the limit on source files. Every offset and index now fits 32 bits.
        let source = source.get(..u32::MAX as usize).unwrap_or(source);
        let packed = Vec::with_capacity((source.len() / 4).min(1024));
        let mut reader = Reader {
            tokens: Self { source, packed },
            open: Vec::new(),
            line_start: Some(0),
            branches: syntax.has(Quirk::Preprocessor).then(Vec::new),
        };
        let mut done = 0;
        lex(source, 0, syntax, &mut |region| {
            reader.code(done..region.span.start);
            done = region.span.end;
            if region.kind == RegionKind::Literal {
                reader.push(TokenKind::Literal, region.span.start, region.content);
            }
        });
        reader.code(done..source.len());
        reader.tokens
    }

    /// The indices of all tokens.
    pub(crate) fn all(&self) -> Range<usize> {
        0..self.packed.len()
    }

    pub(crate) fn get(&self, index: usize) -> Option<Token<'a>> {
        self.packed.get(index).map(|packed| self.unpack(packed))
    }

    pub(crate) fn iter(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Token<'a>> {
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

    /// Whether the token at `index` is the word or mark `code`.
    pub(crate) fn is(&self, index: usize, code: &str) -> bool {
        // As in `Token::is`, the first byte spares most of the work.
        self.packed.get(index).is_some_and(|packed| {
            self.source.get(packed.start as usize) == code.as_bytes().first()
                && self.unpack(packed).is(code)
        })
    }

    /// Whether the token `back` places before `index` is `code`.
    pub(crate) fn is_before(&self, index: usize, back: usize, code: &str) -> bool {
        index.checked_sub(back).is_some_and(|at| self.is(at, code))
    }

    /// The text of the token at `index`, if it is a literal.
    pub(crate) fn literal(&self, index: usize) -> Option<String> {
        self.get(index).filter(|token| token.kind == TokenKind::Literal).map(|token| token.string())
    }

    /// The text of the token at `index`, if it is a word.
    pub(crate) fn word(&self, index: usize) -> Option<String> {
        self.get(index).filter(|token| token.kind == TokenKind::Word).map(|token| token.string())
    }

    /// The index after the token at `index`, or after the whole group if it opens one.
    pub(crate) fn after(&self, index: usize) -> usize {
        let opener = self.packed.get(index).filter(|packed| packed.is_opener);
        index + opener.map_or(0, |opener| opener.extent as usize) + 1
    }

    /// What the bracket at `index` encloses.
    pub(crate) fn inside(&self, index: usize) -> Range<usize> {
        index + 1..(self.after(index) - 1).max(index + 1)
    }

    /// The indices in `range` that no bracket within it encloses.
    pub(crate) fn outermost(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = usize> + Clone + '_ {
        std::iter::successors(Some(range.start), |index| Some(self.after(*index)))
            .take_while(move |index| *index < range.end)
    }

    /// The first `code` in `range` that no bracket within it encloses.
    pub(crate) fn find(&self, range: Range<usize>, code: &str) -> Option<usize> {
        self.outermost(range).find(|&at| self.is(at, code))
    }

    /// The parts of `range` between its outermost `mark`s, but for empty ones.
    pub(crate) fn split(&self, range: Range<usize>, mark: &str) -> Vec<Range<usize>> {
        let marks = self.outermost(range.clone()).filter(|&at| self.is(at, mark));
        let ends = Vec::from_iter(marks.chain([range.end]));
        let starts = [range.start].into_iter().chain(ends.iter().map(|end| end + 1));
        starts.zip(&ends).map(|(start, end)| start..*end).filter(|it| !it.is_empty()).collect()
    }

    /// Whether no blank comes before the token at `index`.
    pub(crate) fn touches_previous(&self, index: usize) -> bool {
        let before = self.packed.get(index).and_then(|it| (it.start as usize).checked_sub(1));
        before.is_some_and(|at| !self.source[at].is_ascii_whitespace())
    }

    /// The bytes that `range` covers, counted from the start of `source`. That is the text that
    /// was given to [`Tokens::new`], which may start with a byte order mark.
    pub(crate) fn byte_range(&self, source: &[u8], range: &Range<usize>) -> Range<usize> {
        let start = |text: &[u8]| text.as_ptr().addr() - source.as_ptr().addr();
        let all = || self.iter(range.clone());
        (all().next().zip(all().next_back()))
            .map_or(0..0, |(first, last)| start(first.text)..start(last.text) + last.text.len())
    }

    /// The first 200 tokens of `range` as text, with no blanks and with `""` for each literal.
    pub(crate) fn code(&self, range: Range<usize>) -> String {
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
