//! Code as words, literals and marks, with comments gone and brackets paired.

use std::ops::Range;

use super::language::Language;
use super::lexer::{RegionKind, closer, is_word, regions};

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
    /// For an opening bracket the index of the one that closes it, else the token's own.
    closer: usize,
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

pub(super) struct Tokens<'a>(Vec<Token<'a>>);

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a [u8], language: &Language) -> Self {
        let source = super::without_bom(source);
        let mut regions = regions(source, language).into_iter().peekable();
        let (mut tokens, mut open) =
            (Vec::<Token<'a>>::with_capacity((source.len() / 4).min(1024)), Vec::new());
        let (mut at, mut line_start) = (0, Some(0));
        while let Some(&byte) = source.get(at) {
            let start = at;
            let (kind, text) =
                if let Some(region) = regions.next_if(|region| region.span.start <= at) {
                    at = region.span.end;
                    if region.kind != RegionKind::Literal {
                        continue;
                    }
                    (TokenKind::Literal, &source[region.content])
                } else if is_word(byte) {
                    at += source[at..].iter().take_while(|byte| is_word(**byte)).count();
                    (
                        if byte.is_ascii_digit() { TokenKind::Number } else { TokenKind::Word },
                        &source[start..at],
                    )
                } else {
                    at += 1;
                    if byte == b'\n' {
                        line_start = Some(at);
                    }
                    if byte.is_ascii_whitespace() {
                        continue;
                    }
                    (TokenKind::Mark, &source[start..at])
                };
            let index = tokens.len();
            tokens.push(Token {
                kind,
                text,
                indent: line_start.take().map(|line| start - line),
                closer: index,
            });
            match (kind, byte) {
                (TokenKind::Mark, b'(' | b'[' | b'{') => open.push((index, closer(byte))),
                (TokenKind::Mark, _)
                    if let Some((opener, _)) = open.pop_if(|(_, closer)| *closer == byte) =>
                {
                    tokens[opener].closer = index;
                }
                _ => {}
            }
        }
        Self(tokens)
    }

    pub(super) fn all(&self) -> Range<usize> {
        0..self.0.len()
    }

    pub(super) fn get(&self, index: usize) -> Option<&Token<'a>> {
        self.0.get(index)
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &[Token<'a>] {
        self.0.get(range).unwrap_or_default()
    }

    pub(super) fn is(&self, index: usize, code: &str) -> bool {
        self.get(index).is_some_and(|token| token.is(code))
    }

    /// Whether the token `back` places before `index` is `code`.
    pub(super) fn is_before(&self, index: usize, back: usize, code: &str) -> bool {
        index.checked_sub(back).is_some_and(|at| self.is(at, code))
    }

    pub(super) fn literal(&self, index: usize) -> Option<String> {
        self.get(index).filter(|token| token.kind == TokenKind::Literal).map(Token::string)
    }

    pub(super) fn word(&self, index: usize) -> Option<String> {
        self.get(index).filter(|token| token.kind == TokenKind::Word).map(Token::string)
    }

    /// The index after the token at `index`, or after the whole group if it opens one.
    pub(super) fn after(&self, index: usize) -> usize {
        self.get(index).map_or(index, |token| token.closer) + 1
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
        for token in self.slice(range).iter().take(200) {
            match token.kind {
                TokenKind::Literal => code.push_str("\"\""),
                TokenKind::Mark if let [byte @ ..0x80] = token.text => code.push(char::from(*byte)),
                _ => code.push_str(&String::from_utf8_lossy(token.text)),
            }
        }
        code
    }
}
