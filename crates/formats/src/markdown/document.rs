//! A parsed Markdown document, and the checks that all kinds of document share.

use super::{
    Block, Frontmatter, Kind, PLACEHOLDER, Row, inline_text, placeholder_problem, split_row, tree,
};
use crate::text::{replaced, trimmed_lines};
use crate::{Problem, Span, Text, wording};

/// The body of a document, parsed into blocks.
pub(crate) struct Markdown {
    /// The document with spaces in place of its HTML comments, so that offsets stay the same.
    pub(crate) visible: String,
    /// The top-level blocks.
    pub(crate) blocks: Vec<Block>,
    /// The HTML comments, in order.
    pub(crate) comments: Vec<Span>,
    /// Comments and code fences that are never closed.
    pub(crate) problems: Vec<Problem>,
}

impl Markdown {
    /// Parses the body, which begins at the offset `start`. Conflict markers or too deep nesting
    /// are an error.
    pub(crate) fn parse(text: &Text, start: usize) -> Result<Self, Problem> {
        let first = tree::build(text.as_str(), start)?;
        let visible = blank_out(text.as_str(), &first.comments);
        // A comment between two items would end the list, so the blocks are read with the comments
        // blanked.
        let blocks = match without_lone_comments(first.blocks, &first.comments, &visible) {
            Some(blocks) => blocks,
            None => tree::build(&visible, start)?.blocks,
        };
        let mut markdown =
            Self { visible, blocks, comments: first.comments, problems: first.problems };
        markdown.check_conflict_markers(text)?;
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

    /// Finds the frontmatter and parses the body below it.
    pub(crate) fn with_frontmatter(text: &Text) -> Result<(Frontmatter<'_>, Self), Problem> {
        let frontmatter = Frontmatter::find(text)?;
        let markdown = Self::parse(text, frontmatter.body_start)?;
        Ok((frontmatter, markdown))
    }

    /// The rows of a table: its header and its body, without the `|---|` line between them.
    pub(crate) fn rows<'a>(&'a self, table: &Block) -> impl Iterator<Item = Row> + use<'a> {
        let lines = self.lines(&table.span).enumerate().filter(|(index, _)| *index != 1);
        lines.map(|(_, (span, line))| split_row(span, line))
    }

    /// Every block in document order, containers before their content.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().flat_map(Block::walk)
    }

    /// The Markdown at `span`, with its comments blanked.
    pub(crate) fn source(&self, span: &Span) -> &str {
        self.visible.get(span.clone()).unwrap_or_default()
    }

    /// The trimmed lines of [`Self::source`], each with its span.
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

    /// Extends `span` over the comments that start on its last line. They may end on a later line.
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

    /// The words of the block itself, not of its children. Layout and ticked checkboxes make no
    /// difference.
    pub(crate) fn words_of(&self, block: &Block) -> String {
        let lines = self.lines(&block.span);
        let parts: Vec<String> = match block.kind {
            Kind::Heading(_) | Kind::Paragraph => {
                vec![replaced(&replaced(&block.text, "[X]", "[x]"), "[x]", "[ ]").into_owned()]
            }
            Kind::Table => self
                .rows(block)
                .flat_map(|row| row.cells)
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

    /// A problem for each [`PLACEHOLDER`] outside comments and code examples.
    pub(crate) fn placeholders(&self) -> Vec<Problem> {
        let examples = self.example_fences();
        memchr::memmem::find_iter(self.visible.as_bytes(), PLACEHOLDER)
            .filter(|at| !self.visible[..*at].ends_with('`') && !covers(&examples, *at))
            .map(|at| placeholder_problem(at..at + PLACEHOLDER.len()))
            .collect()
    }

    fn example_fences(&self) -> Vec<Span> {
        let is_example = |block: &&Block| {
            matches!(block.kind, Kind::Fence { closed: true, .. }) && !block.is_gherkin_fence()
        };
        self.walk().filter(is_example).map(|block| block.span.clone()).collect()
    }

    fn check_conflict_markers(&self, text: &Text) -> Result<(), Problem> {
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

/// Whether one of `spans` holds `offset`. They must be sorted and must not overlap.
fn covers(spans: &[Span], offset: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= offset)).is_some_and(|s| s.start <= offset)
}

/// Removes the comments from `blocks`, which saves parsing `visible` a second time.
///
/// This works when each comment is a block of its own and the blocks around it would not join
/// without it, as in every generated spec. Otherwise the result is `None`.
fn without_lone_comments(
    mut blocks: Vec<Block>,
    comments: &[Span],
    visible: &str,
) -> Option<Vec<Block>> {
    if comments.is_empty() {
        return Some(blocks);
    }
    let mut unmatched = comments.iter().peekable();
    let mut follows_item = false;
    let mut follows_comment = false;
    let mut may_join = false;
    blocks.retain(|block| {
        let is_comment =
            block.kind == Kind::Html && unmatched.next_if(|span| **span == block.span).is_some();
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
    (unmatched.next().is_none() && !may_join).then_some(blocks)
}

fn blank_out(source: &str, spans: &[Span]) -> String {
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
        let mut shortcuts = 0;
        let mut all = 0;
        for (a, b, c) in (lines.iter())
            .flat_map(|a| lines.iter().flat_map(move |b| lines.iter().map(move |c| (a, b, c))))
        {
            for source in
                [format!("{a}\n<!-- a -->\n{b}\n{c}\n"), format!("{a}\n{b}\n<!-- a -->\n{c}")]
            {
                let first = tree::build(&source, 0).unwrap();
                let visible = blank_out(&source, &first.comments);
                all += 1;
                if let Some(blocks) = without_lone_comments(first.blocks, &first.comments, &visible)
                {
                    let again = tree::build(&visible, 0).unwrap().blocks;
                    assert_eq!(format!("{blocks:?}"), format!("{again:?}"), "{source:?}");
                    shortcuts += 1;
                }
            }
        }
        assert!(all / 3 < shortcuts && shortcuts < all, "{shortcuts} of {all}");
    }
}
