//! Finds the `REVIEW:` markers in a file's comments.

use std::collections::HashMap;

use accord_source::{self as source, Region, RegionKind, line_end};

use super::{Class, ItemId};
use crate::{RepoPath, Span, one_line, wording};

const WORD: &str = "REVIEW";
/// What people and doc tools put between a comment's mark and its text.
const DECORATION: &[u8] = b"/*!#;-%<|^'";
/// Comment lines that a tool reads, or that start a note of their own: never part of a remark.
const OTHER_NOTES: &str = "TODO FIXME XXX HACK NOTE: SAFETY: @ts- @param @return @throws @type \
                           @deprecated @example @see eslint- prettier-ignore biome-ignore noqa \
                           nolint NOLINT pylint: pyright: type: mypy: ruff: fmt: pragma: rubocop: \
                           shellcheck go: +build swiftlint: clang-format frozen_string_literal: \
                           -*- SPDX- yamllint hadolint istanbul #region #endregion";

/// A `REVIEW:` marker in a code comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// The ID of the item that records it.
    pub id: ItemId,
    /// The line that it starts on, counted from 1.
    pub line: usize,
    /// The remark on one line, continuation lines included.
    pub text: String,
    /// The class that it names, as in `REVIEW(rule):`.
    pub tag: Option<Class>,
    /// The person that it names, as in `REVIEW(@ann):`.
    pub author: Option<String>,
}

/// A marker with its continuation lines.
pub(super) struct Remark {
    pub(super) prefix: Prefix,
    /// The range of its lines in [`Scan::lines`].
    pub(super) lines: Span,
}

/// The start of a marker, such as `REVIEW(@name, rule):`.
pub(super) struct Prefix {
    pub(super) span: Span,
    tag: Option<Class>,
    author: Option<String>,
}

/// One line of a comment.
pub(super) struct Line {
    /// The index of its comment in [`Scan::comments`].
    pub(super) comment: usize,
    /// The line without the comment's delimiters.
    pub(super) span: Span,
    /// The line without decoration and blanks too.
    pub(super) text: Span,
}

/// A file's comments and the remarks in them. Offsets count from after the BOM.
pub(super) struct Scan<'a> {
    pub(super) source: &'a [u8],
    pub(super) comments: Vec<Region>,
    pub(super) lines: Vec<Line>,
    pub(super) remarks: Vec<Remark>,
}

/// Whether the file's name is that of a known language, or could be a script's.
pub fn can_have_markers(path: &RepoPath) -> bool {
    source::can_have_comments(path)
}

/// The markers in the file's comments, in order.
pub fn markers(path: &RepoPath, source: &[u8]) -> Vec<Marker> {
    let scan = has_word(source).then(|| Scan::new(Keep::Remarks, path, source));
    let Some(scan) = scan.flatten() else { return Vec::new() };
    let mut line = 1;
    let mut counted = 0;
    let mut copies = HashMap::new();
    let marker = |remark: &Remark| {
        let Prefix { span, tag, author } = &remark.prefix;
        line += memchr::memchr_iter(b'\n', &scan.source[counted..span.start]).count();
        counted = span.start;
        let pieces: Vec<&[u8]> = (scan.lines[remark.lines.clone()].iter())
            .map(|line| &scan.source[line.text.start.max(span.end)..line.text.end])
            .collect();
        let text = one_line(&String::from_utf8_lossy(&pieces.join(&b' ')));
        let copy = *copies.entry(wording(&text)).and_modify(|copy| *copy += 1).or_insert(0);
        Marker { id: ItemId::of(path, &text, copy), line, text, tag: *tag, author: author.clone() }
    };
    scan.remarks.iter().map(marker).collect()
}

fn has_word(source: &[u8]) -> bool {
    memchr::memmem::find(source, WORD.as_bytes()).is_some()
}

/// Which comment lines a scan keeps.
#[derive(Clone, Copy, PartialEq)]
enum Keep {
    All,
    /// Only the remarks' lines. Keeping all comments of a large file could take gigabytes.
    Remarks,
}

impl<'a> Scan<'a> {
    /// Scans a file. `None` if it is binary, or does not have the word `REVIEW`.
    pub(super) fn of(path: &RepoPath, source: &'a [u8]) -> Option<Self> {
        has_word(source).then(|| Self::of_any(path, source))?
    }

    /// Like [`Scan::of`], but also scans a file with no marker.
    pub(super) fn of_any(path: &RepoPath, source: &'a [u8]) -> Option<Self> {
        Self::new(Keep::All, path, source)
    }

    fn new(keep: Keep, path: &RepoPath, source: &'a [u8]) -> Option<Self> {
        // This is git's test for a binary file.
        if memchr::memchr(0, &source[..source.len().min(8000)]).is_some() {
            return None;
        }
        let source = source::without_bom(source);
        let mut scan =
            Self { source, comments: Vec::new(), lines: Vec::new(), remarks: Vec::new() };
        let mut in_fence = false;
        source::comments(path, source, &mut |comment| {
            if let Some(last) = scan.lines.last_mut().filter(|_| keep == Keep::Remarks) {
                scan.comments.drain(..last.comment);
                last.comment = 0;
            }
            let lines = lines_of(source, scan.comments.len(), comment.clone());
            scan.comments.push(comment);
            lines.for_each(|line| scan.add(line, &mut in_fence, keep));
        });
        Some(scan)
    }

    /// The text of each of these lines.
    pub(super) fn texts(&self, lines: Span) -> impl Iterator<Item = &'a [u8]> + use<'a, '_> {
        self.lines[lines].iter().map(|line| &self.source[line.text.clone()])
    }

    fn add(&mut self, line: Line, in_fence: &mut bool, keep: Keep) {
        let text = &self.source[line.text.clone()];
        let follows = self.lines.last().is_some_and(|last| self.follows(last, &line));
        let is_open = self.remarks.last().is_some_and(|it| it.lines.end == self.lines.len());
        if keep == Keep::Remarks && !is_open {
            self.lines.pop();
        }
        *in_fence &= follows;
        let is_other = |note: &str| text.starts_with(note.as_bytes());
        if let Some(prefix) = self.prefix(&line).filter(|_| !*in_fence) {
            self.remarks.push(Remark { prefix, lines: self.lines.len()..self.lines.len() + 1 });
        } else if follows
            && is_open
            && (*in_fence || !(text.is_empty() || OTHER_NOTES.split(' ').any(is_other)))
            && self.is_closed(&line)
            && let Some(remark) = self.remarks.last_mut()
        {
            remark.lines.end += 1;
        }
        *in_fence ^= text.starts_with(b"```") && !text[3..].ends_with(b"```");
        self.lines.push(line);
    }

    /// Whether the line's comment ends properly. In a block comment that never ends, the line may
    /// really be code.
    fn is_closed(&self, line: &Line) -> bool {
        let comment = &self.comments[line.comment];
        comment.kind == RegionKind::LineComment || comment.content.end < comment.span.end
    }

    /// Whether `next` is the next line of the same run of comment lines.
    fn follows(&self, line: &Line, next: &Line) -> bool {
        if line.comment == next.comment {
            return true;
        }
        let above = &self.comments[line.comment];
        let below = &self.comments[next.comment];
        let gap = &self.source[above.span.end..below.span.start];
        if [above.kind, below.kind] != [RegionKind::LineComment; 2]
            || !gap.trim_ascii().is_empty()
            || memchr::memchr_iter(b'\n', gap).count() != 1
            || self.mark(above) != self.mark(below)
        {
            return false;
        }
        // A comment that starts further left is about the code below it.
        let width = |text| String::from_utf8_lossy(text).chars().count();
        width(self.left_of(below)) >= width(self.left_of(above))
    }

    /// The comment's opening delimiter with its decoration, such as `//`, `///` or `//!`.
    fn mark(&self, comment: &Region) -> &[u8] {
        let more =
            self.source[comment.content.clone()].iter().take_while(|b| DECORATION.contains(b));
        &self.source[comment.span.start..comment.content.start + more.count()]
    }

    fn left_of(&self, comment: &Region) -> &'a [u8] {
        let before = &self.source[..comment.span.start];
        &before[memchr::memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1)..]
    }

    fn prefix(&self, line: &Line) -> Option<Prefix> {
        let source = &self.source[..line.text.end];
        prefix_at(source, line.text.start).or_else(|| {
            // A marker may follow a trailing comment that has to stay first: `x  # noqa  # REVIEW:
            // why?`
            let comment = &self.comments[line.comment];
            let text = &source[line.text.clone()];
            let lead = &text[..memchr::memmem::find(text, WORD.as_bytes())?];
            let mark = &source[comment.span.start..comment.content.start];
            let first = lead.trim_ascii_end().strip_suffix(mark)?;
            let is_second = comment.kind == RegionKind::LineComment
                && first.ends_with(b" ")
                && !first.iter().any(|byte| b"`\"'".contains(byte))
                && !self.left_of(comment).trim_ascii().is_empty();
            prefix_at(source, line.text.start + lead.len()).filter(|_| is_second)
        })
    }
}

fn lines_of(source: &[u8], index: usize, comment: Region) -> impl Iterator<Item = Line> {
    let source = &source[..comment.content.end];
    let mut next = Some(comment.content.start);
    std::iter::from_fn(move || {
        let start = next?;
        let end = line_end(source, start);
        let mut text = &source[start..end];
        if comment.kind == RegionKind::BlockComment && end == source.len() {
            // `**/`
            text = &text[..text.len() - text.iter().rev().take_while(|b| **b == b'*').count()];
        }
        let text = text.trim_ascii_end();
        let is_inner = start > comment.content.start;
        let mut bare = if is_inner { text.trim_ascii_start() } else { text };
        let decorates =
            |byte: &&u8| if is_inner { **byte == b'*' } else { DECORATION.contains(byte) };
        bare = bare[bare.iter().take_while(decorates).count()..].trim_ascii_start();
        // Haddock's `-- | text`, and a rule of dashes, which ends a remark as a blank line does.
        bare = bare.strip_prefix(b"| ").unwrap_or(bare);
        if bare.iter().all(|byte| b"-=*#/~_".contains(byte)) {
            bare = &[];
        }
        let text = start + text.len() - bare.len()..start + text.len();
        let line_break = if source[end..].starts_with(b"\r\n") { 2 } else { 1 };
        next = (end < source.len()).then_some(end + line_break);
        Some(Line { comment: index, span: start..end, text })
    })
}

fn prefix_at(source: &[u8], at: usize) -> Option<Prefix> {
    let rest = source[at..].strip_prefix(WORD.as_bytes())?;
    let colon = memchr::memchr(b':', rest)?;
    let label = String::from_utf8_lossy(&rest[..colon]);
    let (name, list) = match label.trim_end().split_once('(') {
        Some((name, list)) => (name, list.strip_suffix(')')?),
        None => (label.trim_end(), ""),
    };
    let is_name = |c: char| c.is_alphanumeric() || "@._-\u{fffd}".contains(c);
    if !(name.is_empty() || name.starts_with([' ', '\t'])) || !name.trim().chars().all(is_name) {
        return None;
    }
    let mut prefix = Prefix { span: at..at + WORD.len() + colon + 1, tag: None, author: None };
    for part in list.split(',').chain([name]).map(str::trim).filter(|part| !part.is_empty()) {
        match part.parse() {
            // Of two classes the stricter one wins, so that a second tag can never unblock a merge.
            Ok(class) => prefix.tag = Some(prefix.tag.map_or(class, |tag: Class| tag.min(class))),
            Err(_) if prefix.author.is_none() => {
                prefix.author = Some(one_line(part.trim_start_matches('@')));
            }
            Err(_) => {}
        }
    }
    Some(prefix)
}
