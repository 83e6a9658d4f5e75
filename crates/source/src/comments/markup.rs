//! The comments of documents that are mostly text: HTML with the code in it, and Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::syntaxes::{CSS, SCSS};
use crate::languages::javascript::TYPESCRIPT;
use crate::languages::php;
use crate::lexer::{Region, RegionKind, Syntax, find, lex};

/// A kind of file that is made of tags.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Markup {
    Html,
    /// HTML with `{code}` in its text and tags.
    Svelte,
    Php,
    Xml,
}

/// A kind of Markdown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Markdown {
    Plain,
    /// Markdown with JSX in it.
    Mdx,
}

fn has(source: &[u8], at: usize, mark: &str) -> bool {
    source.get(at..at + mark.len()).is_some_and(|here| here.eq_ignore_ascii_case(mark.as_bytes()))
}

fn comment(source: &[u8], at: usize, open: &str, close: &str) -> Region {
    let content = at + open.len()..find(source, at + open.len(), close.as_bytes());
    let span = at..source.len().min(content.end + close.len());
    Region { kind: RegionKind::BlockComment, span, content, in_jsx_braces: false }
}

/// A pass over a file of tags.
struct Page<'a> {
    source: &'a [u8],
    markup: Markup,
    regions: &'a mut dyn FnMut(Region),
}

/// Gives `regions` the comments from `at` on, and the regions of the scripts and styles in the
/// file.
pub(super) fn html(source: &[u8], mut at: usize, markup: Markup, regions: &mut dyn FnMut(Region)) {
    let mut page = Page { source, markup, regions };
    while at < source.len() {
        at = page.embedded(at).or_else(|| page.element(at)).unwrap_or(at + 1);
    }
}

impl Page<'_> {
    /// Reads the code that starts at `at`, if any does, and returns its end.
    fn embedded(&mut self, at: usize) -> Option<usize> {
        let source = self.source;
        match (self.markup, source[at]) {
            (Markup::Php, b'<') if has(source, at, "<?") && !has(source, at, "<?xml") => {
                Some(lex(source, at + 2, &php::SYNTAX, self.regions))
            }
            (Markup::Svelte, b'{') => {
                let mut depth = 0usize;
                let length = source[at..].iter().position(|byte| {
                    depth = depth + usize::from(*byte == b'{') - usize::from(*byte == b'}');
                    depth == 0
                });
                let end = length.map_or(source.len(), |length| at + length);
                Some(lex(&source[..end], at + 1, &TYPESCRIPT, self.regions))
            }
            _ => None,
        }
    }

    /// Reads the comment or tag that starts at `at`, if any does, and returns its end.
    fn element(&mut self, at: usize) -> Option<usize> {
        let source = self.source;
        if source[at] != b'<' {
            return None;
        }
        if has(source, at, "<!--") {
            let comment = comment(source, at, "<!--", "-->");
            let end = comment.span.end;
            (self.regions)(comment);
            return Some(end);
        }
        if has(source, at, "<![CDATA[") {
            return Some(find(source, at, b"]]>"));
        }
        source.get(at + 1).filter(|byte| byte.is_ascii_alphabetic())?;
        let start = self.tag_end(at);
        let tag = source[at + 1..start].to_ascii_lowercase();
        let name = tag.split(|byte| byte.is_ascii_whitespace() || *byte == b'>').next()?;
        let says = |word: &str| find(&tag, 0, word.as_bytes()) < tag.len();
        let is_code = ["script\"", "script'", "module", "babel", "json"].into_iter().any(says);
        let (close, syntax): (_, Option<&Syntax>) = match name {
            _ if self.markup == Markup::Xml || tag.ends_with(b"/>") => return Some(start),
            b"script" if says(" type=") && !is_code => return Some(start),
            b"script" => ("</script", Some(&TYPESCRIPT)),
            b"style" => ("</style", Some(if says("lang=") { &SCSS } else { &CSS })),
            b"textarea" => ("</textarea", None),
            _ => return Some(start),
        };
        let mut tags = memchr::memchr_iter(b'<', &source[start..]).map(|length| start + length);
        let end = tags.find(|at| has(source, *at, close)).unwrap_or(source.len());
        if let Some(syntax) = syntax {
            lex(&source[..end], start, syntax, self.regions);
        }
        Some(end)
    }

    /// Just after the `>` of the tag that opens at `at`.
    fn tag_end(&mut self, mut at: usize) -> usize {
        let mut quote = None;
        let mut previous = b'<';
        while let Some(&byte) = self.source.get(at) {
            if let Some(end) = self.embedded(at) {
                at = end + 2 * usize::from(self.markup == Markup::Php);
                continue;
            }
            match (byte, quote) {
                (b'>', None) => return at + 1,
                (b'"' | b'\'', None) if previous == b'=' => quote = Some(byte),
                _ => quote = quote.filter(|quote| *quote != byte),
            }
            if !byte.is_ascii_whitespace() {
                previous = byte;
            }
            at += 1;
        }
        self.source.len()
    }
}

/// The Markdown parser takes a hundred times the size of what it is given, so it gets a part at a
/// time.
const PART_BYTES: usize = 1024 * 1024;

/// A stretch of Markdown that may have comments, or hides them.
enum Piece {
    Html,
    Text,
    Code,
}

/// Pieces with their bytes, in order.
type Pieces = Vec<(Piece, Range<usize>)>;

/// Gives `regions` the HTML comments outside code spans and blocks; in MDX, `{/* … */}` too.
pub(super) fn markdown(source: &[u8], flavor: Markdown, regions: &mut dyn FnMut(Region)) {
    in_parts(source, flavor, PART_BYTES, regions);
}

fn in_parts(source: &[u8], flavor: Markdown, part_bytes: usize, regions: &mut dyn FnMut(Region)) {
    let mut start = 0;
    let mut size = part_bytes;
    let mut done = 0;
    while start < source.len() {
        let Some((pieces, end)) = part(source, start, size) else {
            size *= 2;
            continue;
        };
        for (piece, span) in pieces.into_iter().filter(|(_, span)| span.start < end) {
            match piece {
                Piece::Html if span.start >= done => {
                    html(&source[..span.end], span.start, Markup::Html, regions);
                    done = span.end;
                }
                Piece::Text if flavor == Markdown::Mdx && span.end > done => {
                    let from = span.start.max(done);
                    let braces = memchr::memchr_iter(b'{', &source[from..span.end]);
                    for at in braces.map(|length| from + length) {
                        if at >= done && has(source, at, "{/*") {
                            let comment = comment(source, at + 1, "/*", "*/");
                            done = comment.span.end;
                            regions(Region { in_jsx_braces: true, ..comment });
                        }
                    }
                }
                Piece::Code => done = done.max(span.end),
                _ => {}
            }
        }
        start = end;
        size = part_bytes;
    }
}

/// The pieces of about `size` bytes from `start` on, and where the next part begins: at the last
/// block or list item, which may go on. `None` if there is no place to cut outside code or HTML.
fn part(source: &[u8], start: usize, size: usize) -> Option<(Pieces, usize)> {
    let line_start = |text: &[u8]| memchr::memrchr(b'\n', text).map(|at| at + 1);
    let rest = &source[start..];
    let text = rest.get(..size).map_or(rest, |text| &text[..line_start(text).unwrap_or(size)]);
    // One letter for each other byte keeps the offsets, whatever the encoding.
    let ascii: String = text.iter().map(|&b| if b.is_ascii() { b.into() } else { 'x' }).collect();
    let mut pieces = Vec::new();
    let mut depth = 0;
    let mut last_block = 0;
    let mut ends_in_block = false;
    for (event, span) in Parser::new_ext(&ascii, Options::ENABLE_TABLES).into_offset_iter() {
        match &event {
            Event::Start(tag) => {
                if depth == 0 || (depth == 1 && *tag == Tag::Item) {
                    last_block = span.start;
                }
                ends_in_block |= matches!(tag, Tag::HtmlBlock | Tag::CodeBlock(_))
                    && text[span.end..].trim_ascii_start().is_empty();
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
        let piece = match event {
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => Piece::Html,
            Event::Start(Tag::CodeBlock(_)) => Piece::Code,
            Event::Text(_) => Piece::Text,
            _ => continue,
        };
        pieces.push((piece, start + span.start..start + span.end));
    }
    let end = match line_start(&text[..last_block]) {
        _ if text.len() == rest.len() => text.len(),
        Some(line) => line,
        None if ends_in_block => return None,
        None => text.len(),
    };
    Some((pieces, start + end))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BLOCKS: [&str; 8] = [
        "<!-- a -->\n",
        "text <!-- b --> `<!-- c -->`\n",
        "```\n<!-- d -->\n\n<!-- e -->\n\n<!-- f -->\n\n<!-- g -->\n\n<!-- h -->\n```\n",
        "- item <!-- i -->\n- item\n\n  <!-- j -->\n",
        "<!--\nmany lines of one comment\n\n```\n\nthat is longer than a part\n-->\n",
        "# Title\n\n    <!-- k -->\n",
        "> quote <!-- l -->\n",
        "{/* m */}\n",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn parts_have_the_comments_of_the_whole(
            blocks in prop::collection::vec(prop::sample::select(&BLOCKS[..]), 0..20),
            part_bytes in 50..200_usize,
        ) {
            let source = blocks.join("\n");
            let comments = |part_bytes| {
                let mut spans = Vec::new();
                in_parts(source.as_bytes(), Markdown::Mdx, part_bytes, &mut |it| spans.push(it.span));
                spans
            };
            prop_assert_eq!(comments(part_bytes), comments(PART_BYTES));
        }
    }
}
