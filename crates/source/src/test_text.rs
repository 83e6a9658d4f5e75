//! A test as it is written: its lines, and the comments in which it may name its criterion.

use std::ops::Range;

use crate::comments::comments;
use crate::descriptor::Language;
use crate::finder::{Definition, Found};
use crate::languages::parse;
use crate::lexer::{Tokens, line_end, without_bom};
use crate::path::RepoPath;

/// How far before its body the name of a test is looked for.
const MAX_HEAD_BYTES: usize = 4096;

/// The file's tests, each with the text of the comments right above it, beside its name and before
/// its first statement. A docstring counts as one.
pub fn tests_with_comments(path: &RepoPath, source: &[u8]) -> Vec<(Definition, String)> {
    let source = without_bom(source);
    let Some((tokens, found)) = parse(path, source) else { return Vec::new() };
    let has_docstrings = Language::of(path).is_some_and(|it| it.has_indented_blocks);
    let mut all = Vec::new();
    comments(path, source, &mut |comment| all.push(comment.span));
    let ends = body_ends(source, &tokens, &found);

    let with_comments = |test: Found| {
        let body = tokens.byte_range(source, &test.body);
        let head = head_of(source, &test.definition.name, body.start, &ends);
        let own = all.iter().skip(all.partition_point(|it| it.end <= head.start));
        let own = own.take_while(|it| it.start < head.end).filter_map(|it| source.get(it.clone()));
        let mut texts = Vec::from_iter(own.map(|it| String::from_utf8_lossy(it).into_owned()));
        texts.extend(tokens.literal(test.body.start).filter(|_| has_docstrings));
        (test.definition, texts.join("\n"))
    };
    found.into_iter().filter(Found::is_test).map(with_comments).collect()
}

/// The number of the first line of the file's test with this scope and name, and its lines, from
/// the comments and attributes above it to its end. `None` if it has no body of its own.
pub fn test_text(
    path: &RepoPath,
    source: &[u8],
    scope: &[String],
    name: &str,
) -> Option<(usize, String)> {
    let source = without_bom(source);
    let (tokens, found) = parse(path, source)?;
    let mut tests = found.iter().filter(|test| test.is_test() && !test.body.is_empty());
    let test = tests.find(|test| test.definition.scope == scope && test.definition.name == name)?;
    let is_closed = tokens.get(test.body.end).is_some_and(|it| it.is_any(&["}", ")", "end"]));
    let body =
        tokens.byte_range(source, &(test.body.start..test.body.end + usize::from(is_closed)));
    let head = head_of(source, name, body.start, &body_ends(source, &tokens, &found));
    let start = memchr::memrchr(b'\n', source.get(..head.start)?).map_or(0, |at| at + 1);
    let lines = String::from_utf8_lossy(source.get(start..line_end(source, body.end))?);
    // The function before it may end right above, with no blank line between them.
    let is_rest = |line: &&str| matches!(line.trim(), "" | "}" | "});" | "})" | "end");
    let skipped = lines.lines().take_while(is_rest).count();
    let first = memchr::memchr_iter(b'\n', source.get(..start)?).count() + skipped + 1;
    Some((first, Vec::from_iter(lines.lines().skip(skipped)).join("\n")))
}

fn body_ends(source: &[u8], tokens: &Tokens<'_>, found: &[Found]) -> Vec<usize> {
    let mut ends = Vec::from_iter(found.iter().map(|it| tokens.byte_range(source, &it.body).end));
    ends.sort_unstable();
    ends
}

/// The lines from the last blank one above the test's `name`, or the end of the function before it,
/// up to its `body`. `ends` are the sorted ends of all bodies.
fn head_of(source: &[u8], name: &str, body: usize, ends: &[usize]) -> Range<usize> {
    let previous = ends.iter().take(ends.partition_point(|end| *end < body)).next_back();
    let from = previous.copied().unwrap_or(0).max(body.saturating_sub(MAX_HEAD_BYTES));
    let before = source.get(from..body).unwrap_or_default();
    let name_at = memchr::memmem::rfind(before, name.as_bytes()).unwrap_or(before.len());
    let mut lines = before[..name_at].split_inclusive(|byte| *byte == b'\n');
    // The rest of the line on which the previous function ends is its own.
    let skipped = if from > 0 { lines.next().map_or(0, <[u8]>::len) } else { 0 };
    let is_blank = |line: &&[u8]| line.ends_with(b"\n") && line.trim_ascii().is_empty();
    let above: usize = lines.rev().take_while(|line| !is_blank(line)).map(<[u8]>::len).sum();
    from + (name_at - above).max(skipped)..body
}
