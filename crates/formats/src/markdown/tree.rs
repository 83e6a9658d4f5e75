//! Builds a tree of blocks from the CommonMark parser's events.
//!
//! A list is not a block: its items take its place. So the choice of bullet and the spacing between
//! items make no difference.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::inline::push_inline;
use crate::text::{MAX_DEPTH, one_line};
use crate::{Problem, ProblemKind, Span};

/// What kind of block it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Heading(u8),
    Paragraph,
    Item,
    Quote,
    Fence { language: String, closed: bool },
    IndentedCode,
    Html,
    Table,
    Rule,
}

/// A heading, paragraph, list item or other block of a document.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) kind: Kind,
    /// Its source, without the blanks around it.
    pub(crate) span: Span,
    /// For a heading or paragraph, its words on one line without emphasis marks.
    pub(crate) text: String,
    /// The blocks inside a list item or a quote.
    pub(crate) children: Vec<Block>,
}

impl Block {
    fn new(kind: Kind, span: Span) -> Self {
        Self { kind, span, text: String::new(), children: Vec::new() }
    }

    /// This block and all below it, in document order.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Block> {
        let mut first = Some(self);
        let mut pending = Vec::new();
        std::iter::from_fn(move || {
            let block = first.take().or_else(|| pending.pop())?;
            pending.extend(block.children.iter().rev());
            Some(block)
        })
    }

    /// The list items directly inside this block.
    pub(crate) fn items(&self) -> impl Iterator<Item = &Block> {
        self.children.iter().filter(|child| child.kind == Kind::Item)
    }

    /// The paragraph or heading that a list item opens with.
    pub(crate) fn lead(&self) -> Option<&Block> {
        self.children.first().filter(|first| first.is_prose())
    }

    /// The level of a heading, from 1 to 6. `None` for any other block.
    pub(crate) fn heading_level(&self) -> Option<u8> {
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }

    pub(crate) fn is_heading(&self) -> bool {
        self.heading_level().is_some()
    }

    /// Whether it is a paragraph or a heading, the two kinds that have `text`.
    pub(crate) fn is_prose(&self) -> bool {
        matches!(self.kind, Kind::Paragraph | Kind::Heading(_))
    }

    pub(crate) fn is_gherkin_fence(&self) -> bool {
        matches!(&self.kind, Kind::Fence { language, .. }
            if matches!(language.as_str(), "gherkin" | "feature" | "cucumber"))
    }
}

/// The result of one pass of the parser.
#[derive(Default)]
pub(super) struct Tree {
    pub(super) blocks: Vec<Block>,
    pub(super) comments: Vec<Span>,
    pub(super) problems: Vec<Problem>,
}

/// Turns the parser's events into blocks.
struct Builder<'a> {
    source: &'a str,
    tree: Tree,
    /// The blocks that have started and not yet ended, outermost first.
    open: Vec<Block>,
    /// Whether the innermost open block is a paragraph that we added. The parser gives the text of
    /// a tight list item none.
    in_implied_paragraph: bool,
    /// Where the content of the open fence ends so far.
    code_end: usize,
}

/// Parses `source` from the offset `start`.
pub(super) fn build(source: &str, start: usize) -> Result<Tree, Problem> {
    let mut builder = Builder {
        source,
        tree: Tree::default(),
        open: Vec::new(),
        in_implied_paragraph: false,
        code_end: 0,
    };
    let body = source.get(start..).unwrap_or_default();
    for (event, span) in Parser::new_ext(body, Options::ENABLE_TABLES).into_offset_iter() {
        let span = span.start + start..span.end + start;
        builder.accept(&event, span.clone());
        if builder.open.len() > MAX_DEPTH + 1 {
            let message = format!("the document is nested deeper than {MAX_DEPTH} levels");
            let place = span.start..span.start;
            return Err(Problem::new(ProblemKind::Unreadable, place, message, "flatten the lists"));
        }
    }
    Ok(builder.tree)
}

impl Builder<'_> {
    fn accept(&mut self, event: &Event<'_>, span: Span) {
        match event {
            Event::Start(Tag::List(_)) => self.close_implied(),
            Event::Start(tag) if let Some(kind) = kind_of(tag) => self.start(kind, span),
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::BlockQuote(_)
                | TagEnd::CodeBlock
                | TagEnd::HtmlBlock
                | TagEnd::Table,
            ) => {
                self.close_implied();
                self.close();
            }
            Event::End(TagEnd::List(_)) => {}
            Event::Rule => {
                self.start(Kind::Rule, span);
                self.close();
            }
            _ => self.inline(event, span),
        }
    }

    fn start(&mut self, kind: Kind, span: Span) {
        self.close_implied();
        if kind == Kind::Html {
            self.record_comments(&span);
        }
        let first_line = self.source.get(span.clone()).and_then(|text| text.lines().next());
        self.code_end = span.start + first_line.unwrap_or_default().len();
        self.open.push(Block::new(kind, span));
    }

    fn inline(&mut self, event: &Event<'_>, span: Span) {
        if self.open.last().is_some_and(|block| block.kind == Kind::Item) {
            // An escaped first character is reported without its backslash.
            let escaped = self.source.get(..span.start).is_some_and(|text| text.ends_with('\\'));
            let start = span.start - usize::from(escaped);
            self.open.push(Block::new(Kind::Paragraph, start..span.end));
            self.in_implied_paragraph = true;
        }
        let Some(block) = self.open.last_mut() else { return };
        if matches!(block.kind, Kind::Fence { .. } | Kind::IndentedCode | Kind::Html) {
            self.code_end = span.end;
            return;
        }
        if block.is_prose() {
            block.span.end = block.span.end.max(span.end);
            match event {
                // The parser makes two spaces of a CRLF, which shows at the ends of a code span.
                Event::Code(code)
                    if self.source.get(span.clone()).is_some_and(|it| it.contains('\n')) =>
                {
                    push_inline(&mut block.text, &Event::Code(code.trim().into()));
                }
                _ => push_inline(&mut block.text, event),
            }
        }
        match event {
            Event::InlineHtml(html) if html.starts_with("<!--") => self.record_comments(&span),
            Event::Text(_) => self.report_unclosed_comments(&span),
            _ => {}
        }
    }

    /// Records each comment that opens within `span`, wherever it ends.
    fn record_comments(&mut self, span: &Span) {
        let mut from = self.tree.comments.last().map_or(0, |last| last.end).max(span.start);
        while let Some(at) = self.source.get(from..span.end).and_then(|text| text.find("<!--")) {
            let start = from + at;
            from = match self.source[start + 2..].find("-->") {
                Some(length) => start + 2 + length + 3,
                None => {
                    self.tree.problems.push(unclosed_comment(start));
                    self.source.len()
                }
            };
            self.tree.comments.push(start..from);
        }
    }

    /// Reports each `<!--` that Markdown reads as text, although its author meant it to hide what
    /// follows.
    fn report_unclosed_comments(&mut self, span: &Span) {
        let text = self.source.get(span.clone()).unwrap_or_default();
        for at in memchr::memchr_iter(b'<', text.as_bytes()) {
            let (before, rest) = self.source.split_at(span.start + at);
            let hidden = self.tree.comments.last().is_some_and(|last| last.end > before.len());
            if rest.starts_with("<!--") && !before.ends_with('\\') && !hidden {
                self.tree.problems.push(unclosed_comment(before.len()));
            }
        }
    }

    fn close_implied(&mut self) {
        if std::mem::take(&mut self.in_implied_paragraph) {
            self.close();
        }
    }

    fn close(&mut self) {
        let Some(mut block) = self.open.pop() else { return };
        if let Kind::Fence { closed, .. } = &mut block.kind {
            let after_code = self.source.get(self.code_end..block.span.end).unwrap_or_default();
            *closed = after_code.contains(['`', '~']);
        }
        let source = self.source.get(block.span.clone()).unwrap_or_default();
        let start = block.span.start + (source.len() - source.trim_start().len());
        block.span = start..start + source.trim().len();
        block.text = one_line(&block.text);
        self.open
            .last_mut()
            .map_or(&mut self.tree.blocks, |parent| &mut parent.children)
            .push(block);
    }
}

fn unclosed_comment(at: usize) -> Problem {
    Problem::malformed(
        at..at + 4,
        "this comment is not closed where Markdown expects, so it is unclear what it hides",
        "close it with `-->`, and start a comment of several lines on a line of its own",
    )
}

fn kind_of(tag: &Tag<'_>) -> Option<Kind> {
    Some(match tag {
        Tag::Paragraph => Kind::Paragraph,
        Tag::Heading { level, .. } => Kind::Heading(*level as u8),
        Tag::Item => Kind::Item,
        Tag::BlockQuote(_) => Kind::Quote,
        Tag::CodeBlock(CodeBlockKind::Indented) => Kind::IndentedCode,
        Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
            let language = info.split_whitespace().next().unwrap_or_default().to_lowercase();
            Kind::Fence { language, closed: false }
        }
        Tag::HtmlBlock => Kind::Html,
        Tag::Table(_) => Kind::Table,
        _ => return None,
    })
}
