//! Removes the markers from a file, and changes nothing else.

use accord_source::{Region, RegionKind, line_end};

use super::markers::{Line, Remark, Scan};
use crate::{RepoPath, Span};

/// The file without its markers. `None` if it has none.
///
/// `earlier` holds older versions of the file. They show which comment lines below a marker were
/// not written with it, and those lines stay.
pub fn strip(path: &RepoPath, source: &[u8], earlier: &[Vec<u8>]) -> Option<Vec<u8>> {
    strip_some(path, source, earlier, &|_| true)
}

/// As [`strip`], for the markers whose index `is_wanted`.
pub fn strip_some(
    path: &RepoPath,
    source: &[u8],
    earlier: &[Vec<u8>],
    is_wanted: &dyn Fn(usize) -> bool,
) -> Option<Vec<u8>> {
    let mut scan = Scan::of(path, source).filter(|scan| !scan.remarks.is_empty())?;
    super::continuation::drop_unrelated_lines(&mut scan, path, earlier);
    let mut indexes = 0..;
    scan.remarks.retain(|_| indexes.next().is_some_and(is_wanted));
    let bom = &source[..source.len() - scan.source.len()];
    let mut stripper = Stripper { source: scan.source, kept: Vec::new(), done: 0 };
    for cut in merge_cuts(scan.source, cuts(&scan)) {
        stripper.remove(cut);
    }
    Some([bom, &stripper.kept, &scan.source[stripper.done..]].concat())
}

/// A range of bytes to remove.
struct Cut {
    span: Span,
    cut_kind: CutKind,
}

/// What is removed, which decides what happens to the blanks around it.
#[derive(Clone, Copy, PartialEq)]
enum CutKind {
    /// A comment between tokens, which must stay separated.
    Code,
    /// A comment within text, such as HTML's, which leaves no space behind.
    Text,
    /// A comment in JSX braces.
    JsxBraces,
    /// Part of a comment that stays.
    Comment,
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn cuts(scan: &Scan) -> Vec<Cut> {
    // The remark that each line belongs to.
    let mut owners: Vec<Option<&Remark>> = vec![None; scan.lines.len()];
    for remark in &scan.remarks {
        owners[remark.lines.clone()].fill(Some(remark));
    }
    let lines: Vec<(&Line, Option<&Remark>)> = scan.lines.iter().zip(owners).collect();
    let mut cuts = Vec::new();
    for lines in lines.chunk_by(|(a, _), (b, _)| a.comment == b.comment) {
        let comment = &scan.comments[lines[0].0.comment];
        let is_removed = |(line, remark): &(&Line, Option<&Remark>)| {
            remark
                .map_or(line.text.is_empty(), |remark| remark.prefix.span.start <= line.text.start)
        };
        if lines.iter().any(|(_, remark)| remark.is_some()) && lines.iter().all(is_removed) {
            let cut_kind = match comment.in_jsx_braces {
                true => CutKind::JsxBraces,
                false if scan.source[comment.span.start..].starts_with(b"<!--") => CutKind::Text,
                false => CutKind::Code,
            };
            cuts.push(Cut { span: comment.span.clone(), cut_kind });
            continue;
        }
        for run in lines.chunk_by(|(_, a), (_, b)| a.is_some() == b.is_some()) {
            if let (Some((first, Some(remark))), Some((last, _))) = (run.first(), run.last()) {
                let span = part_of(scan.source, comment, remark, first, last);
                let pieces = around_nested_marks(scan.source, comment, span);
                cuts.extend(
                    pieces.into_iter().map(|span| Cut { span, cut_kind: CutKind::Comment }),
                );
            }
        }
    }
    cuts
}

/// The span to remove for the lines `first` to `last`, when their comment has other text too.
fn part_of(source: &[u8], comment: &Region, remark: &Remark, first: &Line, last: &Line) -> Span {
    if comment.kind == RegionKind::LineComment {
        let mark = comment.content.start - comment.span.start;
        return source[..remark.prefix.span.start].trim_ascii_end().len() - mark..comment.span.end;
    }
    if first.span.start == comment.content.start {
        return first.text.start..last.span.end;
    }
    first.span.end - source[first.span.clone()].trim_ascii_start().len()..last.span.end
}

/// The parts of `span` to remove. If it holds only one end of a nested comment, the delimiters
/// stay.
fn around_nested_marks(source: &[u8], comment: &Region, span: Span) -> Vec<Span> {
    let open = &source[comment.span.start..comment.content.start];
    let close = &source[comment.content.end..comment.span.end];
    let mut pieces = Vec::new();
    let mut start = span.start;
    let mut at = span.start;
    let mut depth = 0isize;
    while at < span.end && !close.is_empty() {
        let mut marks = [(close, -1), (open, 1)].into_iter();
        let Some((mark, step)) = marks.find(|(mark, _)| source[at..span.end].starts_with(mark))
        else {
            at += 1;
            continue;
        };
        pieces.push(start..at);
        at += mark.len();
        start = at;
        depth += step;
    }
    if depth == 0 {
        return vec![span];
    }
    pieces.push(start..span.end);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// Joins adjacent cuts, and extends a cut over JSX braces that it would leave empty.
fn merge_cuts(source: &[u8], cuts: Vec<Cut>) -> Vec<Cut> {
    let mut merge_cuts: Vec<Cut> = Vec::new();
    for cut in cuts {
        if let Some(last) = merge_cuts.last_mut()
            && last.cut_kind == cut.cut_kind
            && let gap = &source[last.span.end..cut.span.start]
            && (gap.iter().all(is_blank)
                || (cut.cut_kind == CutKind::JsxBraces
                    && gap.trim_ascii().is_empty()
                    && source[..last.span.start].trim_ascii_end().ends_with(b"{")))
        {
            last.span.end = cut.span.end;
        } else {
            merge_cuts.push(cut);
        }
    }
    for cut in merge_cuts.iter_mut().filter(|cut| cut.cut_kind == CutKind::JsxBraces) {
        let before = source[..cut.span.start].trim_ascii_end().strip_suffix(b"{");
        let after = source[cut.span.end..].trim_ascii_start().strip_prefix(b"}");
        if let (Some(before), Some(after)) = (before, after) {
            *cut = Cut { span: before.len()..source.len() - after.len(), cut_kind: CutKind::Text };
        }
    }
    merge_cuts
}

/// Copies a file, leaving out the cuts and tidying the blanks around them.
struct Stripper<'a> {
    source: &'a [u8],
    kept: Vec<u8>,
    /// How much of the source has been kept or dropped.
    done: usize,
}

impl Stripper<'_> {
    fn remove(&mut self, Cut { span, cut_kind }: Cut) {
        let source = self.source;
        self.kept.extend(&source[self.done.min(span.start)..span.start]);
        let code_end = self.kept.len() - self.kept.iter().rev().take_while(|b| is_blank(b)).count();
        let next = span.end + source[span.end..].iter().take_while(|b| is_blank(b)).count();
        let left = self.kept[..code_end].last().copied().filter(|byte| !b"\r\n".contains(byte));
        let right = source.get(next).copied().filter(|byte| !b"\r\n".contains(byte));
        self.done = next;
        match (left, right) {
            (None, None) => {
                self.kept.truncate(code_end);
                self.done += line_break(source, next).len();
            }
            // Without its blank, a backslash would join the next line to this one.
            (Some(b'\\'), None) => self.kept.extend((code_end == self.kept.len()).then_some(b' ')),
            (Some(_), None) => self.kept.truncate(code_end),
            (None, Some(_)) => {}
            (Some(left), Some(right)) => {
                let first_break = line_end(&source[..span.end], span.start);
                let blank_left = code_end < self.kept.len();
                let blank_right = span.end < next;
                let stay_apart = b")]},;".contains(&right)
                    || (left == b'>' && source[next..].starts_with(b"</"))
                    || (b"([{,;".contains(&left) && !b"*-".contains(&right));
                self.done = span.end;
                if first_break < span.end && cut_kind != CutKind::Text {
                    // A line end inside a comment can end a statement.
                    self.kept.truncate(code_end);
                    self.kept.extend(line_break(source, first_break));
                } else if blank_right || (stay_apart && cut_kind != CutKind::Text) {
                    self.kept.truncate(code_end);
                } else if !blank_left && cut_kind != CutKind::Text {
                    self.kept.push(b' ');
                }
            }
        }
    }
}

fn line_break(source: &[u8], at: usize) -> &[u8] {
    let rest = &source[at..];
    &rest[..if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) }]
}
