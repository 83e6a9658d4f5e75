//! The comments of documents that are mostly text: HTML with the code in it, and Markdown.

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::language::Language;
use super::languages::{CSS, PHP, SCSS, TYPESCRIPT};
use super::lexer::{Region, RegionKind, find, lex};
use super::syntax::Syntax;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Markup {
    Html,
    /// HTML with `{code}` in its text and tags.
    Svelte,
    Php,
    Xml,
}

fn has(source: &[u8], at: usize, mark: &str) -> bool {
    source.get(at..at + mark.len()).is_some_and(|here| here.eq_ignore_ascii_case(mark.as_bytes()))
}

fn comment(source: &[u8], at: usize, open: &str, close: &str) -> Region {
    let content = at + open.len()..find(source, at + open.len(), close.as_bytes());
    let span = at..source.len().min(content.end + close.len());
    Region { kind: RegionKind::BlockComment, span, content, in_jsx_braces: false }
}

struct Page<'a> {
    source: &'a [u8],
    markup: Markup,
    regions: &'a mut dyn FnMut(Region),
}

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
                Some(lex(source, at + 2, &PHP, self.regions))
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
        let (close, language): (_, Option<&Language>) = match name {
            _ if self.markup == Markup::Xml || tag.ends_with(b"/>") => return Some(start),
            b"script" if says(" type=") && !is_code => return Some(start),
            b"script" => ("</script", Some(&TYPESCRIPT)),
            b"style" => ("</style", Some(if says("lang=") { &SCSS } else { &CSS })),
            b"textarea" => ("</textarea", None),
            _ => return Some(start),
        };
        let mut tags = memchr::memchr_iter(b'<', &source[start..]).map(|length| start + length);
        let end = tags.find(|at| has(source, *at, close)).unwrap_or(source.len());
        if let Some(language) = language {
            lex(&source[..end], start, language, self.regions);
        }
        Some(end)
    }

    /// Just after the `>` of the tag that opens at `at`.
    fn tag_end(&mut self, mut at: usize) -> usize {
        let (mut quote, mut previous) = (None, b'<');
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

/// HTML comments outside code spans and blocks; in MDX, `{/* … */}` too.
pub(super) fn markdown(source: &[u8], syntax: Syntax, regions: &mut dyn FnMut(Region)) {
    // One letter for each other byte keeps the offsets, whatever the encoding.
    let ascii: String = source.iter().map(|&b| if b.is_ascii() { b.into() } else { 'x' }).collect();
    let mut done = 0;
    for (event, span) in Parser::new_ext(&ascii, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if span.start >= done => {
                html(&source[..span.end], span.start, Markup::Html, regions);
                done = span.end;
            }
            Event::Text(_) if matches!(syntax, Syntax::Mdx) && span.end > done => {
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
            Event::Start(Tag::CodeBlock(_)) => done = done.max(span.end),
            _ => {}
        }
    }
}
