//! Markdown as a tree of blocks with spans, and the checks that every document shares.

mod inline;
mod table;
mod tree;

pub(crate) use inline::{
    cell_text, escape_block_and_bars, github_marks, inline_text, typed_name, unescape,
};
pub use inline::{escape, escape_block, escape_cell, fenced};
pub use table::table;
pub(crate) use table::{Row, split_row};
pub(crate) use tree::{Block, Kind};

use crate::text::{replaced, trimmed_lines};
use crate::{Problem, ProblemKind, Span, Text, wording};

/// What templates write where a person has yet to say something.
pub const PLACEHOLDER: &str = "TODO(accord)";

pub(crate) struct Markdown {
    /// The document with its HTML comments blanked, so that offsets are the document's own.
    pub(crate) visible: String,
    pub(crate) blocks: Vec<Block>,
    pub(crate) comments: Vec<Span>,
    pub(crate) problems: Vec<Problem>,
}

impl Markdown {
    /// Reads the body, which begins at `start`. Fails where reading on would only mislead.
    pub(crate) fn parse(text: &Text, start: usize) -> Result<Self, Problem> {
        let first = tree::build(text.as_str(), start)?;
        let visible = blanked(text.as_str(), &first.comments);
        // A comment between list items would end the list; without it the layout is what it was.
        let blocks = match without_lone_comments(first.blocks, &first.comments, &visible) {
            Some(blocks) => blocks,
            None => tree::build(&visible, start)?.blocks,
        };
        let mut markdown =
            Self { visible, blocks, comments: first.comments, problems: first.problems };
        markdown.refuse_conflict_markers(text)?;
        let unclosed = markdown.walk().filter_map(|block| match block.kind {
            Kind::Fence { closed: false, .. } => Some(Problem::malformed(
                text.line_span(block.span.start),
                "this code fence is never closed, so it hides what follows",
                "close the fence with a line of the same backticks or tildes",
            )),
            _ => None,
        });
        let unclosed: Vec<Problem> = unclosed.collect();
        markdown.problems.extend(unclosed);
        Ok(markdown)
    }

    /// Every block in document order, containers before their content.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().flat_map(Block::walk)
    }

    pub(crate) fn source(&self, span: &Span) -> &str {
        self.visible.get(span.clone()).unwrap_or_default()
    }

    pub(crate) fn lines<'a>(
        &'a self,
        span: &Span,
    ) -> impl Iterator<Item = (Span, &'a str)> + use<'a> {
        trimmed_lines(&self.visible, span)
    }

    /// The comments that open within `span`.
    pub(crate) fn comments_in(&self, span: &Span) -> &[Span] {
        let first_from = |at| self.comments.partition_point(|comment| comment.start < at);
        self.comments.get(first_from(span.start)..first_from(span.end)).unwrap_or_default()
    }

    /// `span` with the comments that open on its last line, which may end on a later one.
    pub(crate) fn with_trailing_comments(&self, span: &Span) -> Span {
        let mut end = span.end;
        let later =
            self.comments.iter().skip(self.comments.partition_point(|c| c.start < span.end));
        for comment in later {
            if self.source(&(end..comment.start)).contains('\n') {
                break;
            }
            end = comment.end;
        }
        span.start..end
    }

    /// What the block itself says, whatever its layout and whether its box is ticked.
    pub(crate) fn words_of(&self, block: &Block) -> String {
        let lines = self.lines(&block.span);
        let parts: Vec<String> = match block.kind {
            Kind::Heading(_) | Kind::Paragraph => {
                vec![replaced(&replaced(&block.text, "[X]", "[x]"), "[x]", "[ ]").into_owned()]
            }
            Kind::Table => lines
                .enumerate()
                .filter(|(index, _)| *index != 1)
                .flat_map(|(_, (span, line))| split_row(span, line).cells)
                .map(|cell| inline_text(self.source(&cell)))
                .collect(),
            Kind::Fence { .. } | Kind::IndentedCode | Kind::Html => {
                lines.map(|(_, line)| line.trim_start_matches(['`', '~']).to_owned()).collect()
            }
            Kind::Item | Kind::Quote | Kind::Rule => Vec::new(),
        };
        wording(&parts.join(" "))
    }

    /// The first level-1 heading.
    pub(crate) fn title(&self) -> Option<&str> {
        self.blocks.iter().find(|block| block.kind == Kind::Heading(1)).map(|block| &*block.text)
    }

    /// The template text that is still there. Comments and quoted examples do not count.
    pub(crate) fn placeholders(&self) -> Vec<Problem> {
        let examples = self.example_fences();
        memchr::memmem::find_iter(self.visible.as_bytes(), PLACEHOLDER)
            .filter(|at| !self.visible[..*at].ends_with('`') && !covers(&examples, *at))
            .map(|at| placeholder(at..at + PLACEHOLDER.len()))
            .collect()
    }

    fn example_fences(&self) -> Vec<Span> {
        let is_example = |block: &&Block| {
            matches!(block.kind, Kind::Fence { closed: true, .. }) && !block.is_gherkin_fence()
        };
        self.walk().filter(is_example).map(|block| block.span.clone()).collect()
    }

    fn refuse_conflict_markers(&self, text: &Text) -> Result<(), Problem> {
        let examples = self.example_fences();
        let source = text.as_str();
        let at_line_start = |at: usize| at <= text.start() || source[..at].ends_with('\n');
        let marker = ["<<<<<<<", ">>>>>>> "]
            .into_iter()
            .flat_map(|marker| memchr::memmem::find_iter(source.as_bytes(), marker))
            .find(|at| at_line_start(*at) && !covers(&examples, *at));
        match marker {
            None => Ok(()),
            Some(at) => Err(Problem::malformed(
                text.line_span(at),
                "the file has unresolved merge conflict markers",
                "resolve the conflict and remove the <<<<<<<, ======= and >>>>>>> lines",
            )),
        }
    }
}

pub(crate) fn placeholder(span: Span) -> Problem {
    let help = "replace it with what is really wanted";
    Problem::new(ProblemKind::Placeholder, span, "this placeholder was never filled in", help)
}

/// Whether a whole value is a stand-in, as people and other tools' templates write them.
pub(crate) fn is_stand_in(value: &str) -> bool {
    let wrapped = |open: &str, close: &str| {
        let inner = value.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        inner.is_some_and(|inner| !inner.contains(close))
    };
    let word = value.trim_matches(|c: char| !c.is_alphanumeric());
    word.is_empty()
        || ["todo", "tbd", "tba", "fixme", "xxx"].iter().any(|w| word.eq_ignore_ascii_case(w))
        || value.starts_with("TODO:")
        || value.contains("[NEEDS CLARIFICATION")
        || wrapped("<", ">")
        || wrapped("{{", "}}")
        || wrapped("{", "}")
        || wrapped("[", "]")
}

/// Whether one of `spans`, which are in order and apart, holds `offset`.
fn covers(spans: &[Span], offset: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= offset)).is_some_and(|s| s.start <= offset)
}

/// The blocks that `visible` has, if that is plain without parsing it: each comment is a block of
/// its own, and what follows it cannot continue what comes before. Every generated spec is so.
fn without_lone_comments(
    mut blocks: Vec<Block>,
    comments: &[Span],
    visible: &str,
) -> Option<Vec<Block>> {
    if comments.is_empty() {
        return Some(blocks);
    }
    let mut unmet = comments.iter().peekable();
    let mut follows_item = false;
    let mut follows_comment = false;
    let mut may_join = false;
    blocks.retain(|block| {
        let is_comment =
            block.kind == Kind::Html && unmet.next_if(|span| **span == block.span).is_some();
        if !is_comment {
            may_join |= follows_item && follows_comment && block.kind == Kind::Item;
            follows_item = block.kind == Kind::Item;
        }
        follows_comment = is_comment;
        !is_comment
    });
    let mut checked = 0;
    for comment in comments {
        if comment.end > checked {
            let rest = visible.get(comment.end..)?.trim_start_matches([' ', '\t', '\r', '\n']);
            checked = visible.len() - rest.len();
            may_join |= !rest.is_empty() && !visible[..checked].ends_with('\n');
        }
    }
    (unmet.next().is_none() && !may_join).then_some(blocks)
}

fn blanked(source: &str, spans: &[Span]) -> String {
    let mut visible = String::with_capacity(source.len());
    for span in spans {
        visible.push_str(source.get(visible.len()..span.start).unwrap_or_default());
        let hidden = source.get(span.clone()).unwrap_or_default().bytes();
        visible
            .extend(hidden.map(|b| if matches!(b, b'\n' | b'\r') { char::from(b) } else { ' ' }));
    }
    visible.push_str(source.get(visible.len()..).unwrap_or_default());
    visible
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_out_lone_comments_gives_what_parsing_again_does() {
        let lines = &[
            "",
            "text",
            "- item",
            "-",
            "  more",
            "    code",
            "1. one",
            "> quote",
            "===",
            "- ```",
            "|a|\n|-|",
            "[a]: b",
            "<div>",
            " <!-- b\n\n-->",
        ];
        let mut spared = 0;
        let mut all = 0;
        for (a, b, c) in (lines.iter())
            .flat_map(|a| lines.iter().flat_map(move |b| lines.iter().map(move |c| (a, b, c))))
        {
            for source in
                [format!("{a}\n<!-- a -->\n{b}\n{c}\n"), format!("{a}\n{b}\n<!-- a -->\n{c}")]
            {
                let first = tree::build(&source, 0).unwrap();
                let visible = blanked(&source, &first.comments);
                all += 1;
                if let Some(blocks) = without_lone_comments(first.blocks, &first.comments, &visible)
                {
                    let again = tree::build(&visible, 0).unwrap().blocks;
                    assert_eq!(format!("{blocks:?}"), format!("{again:?}"), "{source:?}");
                    spared += 1;
                }
            }
        }
        assert!(all / 3 < spared && spared < all, "{spared} of {all}");
    }
}
