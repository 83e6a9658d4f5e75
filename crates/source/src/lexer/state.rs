//! The lexer's state, and the look-ups that all its rules share.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::region::{Region, RegionKind};
use super::syntax::{Quote, Syntax};
use super::text::{find, is_word, line_end};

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

/// What a stretch of embedded code returns to when it ends.
#[derive(Clone, Copy)]
pub(super) enum Within {
    String(&'static Quote),
    Tag,
    Text,
}

/// A pass over one file.
pub(super) struct Lexer<'a> {
    pub(super) source: &'a [u8],
    pub(super) syntax: &'a Syntax,
    pub(super) frames: Vec<Frame>,
    pub(super) heredocs: Heredocs<'a>,
    /// Where the lexer started.
    pub(super) code_start: usize,
    /// The names in JSX closing tags, once they were needed.
    pub(super) closing_tags: Option<HashSet<&'a [u8]>>,
    /// Just after the last byte that was neither blank nor in a comment.
    pub(super) code_end: usize,
    pub(super) line_start: usize,
    /// Where the last unclosed literal gave out. Trying again before that place would take
    /// quadratic time.
    pub(super) no_guess_until: usize,
}

/// What was found at one place.
pub(super) enum Step {
    Region(Region),
    /// Code, up to here.
    Skip(usize),
}

/// The multi-line literals that the current line has opened.
#[derive(Default)]
pub(super) struct Heredocs<'a> {
    /// The words that will close them.
    pub(super) pending: Vec<&'a [u8]>,
    /// For a YAML block scalar, the indent that its text must exceed.
    pub(super) scalar: Option<usize>,
    /// Where each line last occurs. It tells `<<END` from a shift without searching each time.
    pub(super) last_lines: Option<HashMap<&'a [u8], usize>>,
}

impl Lexer<'_> {
    /// The source from `at` on.
    pub(super) fn rest(&self, at: usize) -> &[u8] {
        self.source.get(at..).unwrap_or_default()
    }

    /// At most `limit` bytes from `at` on. Past a line end, CRLF would reach less far than LF.
    pub(super) fn line_ahead(&self, at: usize, limit: usize) -> &[u8] {
        let rest = self.rest(at);
        let ahead = rest.get(..limit).unwrap_or(rest);
        &ahead[..line_end(ahead, 0)]
    }

    /// Whether `mark` stands at `at`.
    pub(super) fn has(&self, at: usize, mark: &str) -> bool {
        let rest = self.rest(at);
        let mark = mark.as_bytes();
        mark.first().is_none_or(|first| rest.first() == Some(first)) && rest.starts_with(mark)
    }

    /// The byte before `at`; a line end at the start of the file.
    pub(super) fn byte_before(&self, at: usize) -> u8 {
        self.source[..at].last().copied().unwrap_or(b'\n')
    }

    /// How many bytes from `at` on are `wanted`.
    pub(super) fn count_while(&self, at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        self.rest(at).iter().take_while(|byte| wanted(**byte)).count()
    }

    /// A region that starts at `start`, and ends `close` bytes after its content.
    pub(super) fn region(
        &self,
        kind: RegionKind,
        start: usize,
        content: Range<usize>,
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
