//! A PRD as a tree. A heading's children are its section, and a line that ends in a colon has the
//! list or block that follows it.

use super::line::{COLONS, Line};
use super::topic::Topic;
use crate::Span;
use crate::markdown::{Block, Kind, Markdown};

/// What kind of Markdown a node is.
#[derive(Debug)]
pub(super) enum Form {
    Heading(u8),
    Paragraph,
    Item,
    Code {
        language: String,
        lines: Vec<String>,
    },
    /// The first row is the header.
    Table(Vec<Vec<Line>>),
}

/// A block of a PRD, with those that belong under it.
#[derive(Debug)]
pub(super) struct Node {
    pub(super) form: Form,
    pub(super) line: Line,
    /// What its heading or label says that it is about.
    pub(super) topic: Option<Topic>,
    pub(super) children: Vec<Node>,
}

impl Node {
    fn new(form: Form, line: Line) -> Self {
        let topic = match form {
            Form::Heading(level) if level > 1 => Topic::of_heading(&line.text),
            // A title such as "Billing: tests" names the work, not a part of the plan.
            Form::Heading(_) => Topic::of_label(&line.text),
            _ => line.label().and_then(|(label, _)| Topic::of_label(label)),
        };
        Self { form, line, topic, children: Vec::new() }
    }

    pub(super) fn is_heading(&self) -> bool {
        matches!(self.form, Form::Heading(_))
    }

    pub(super) fn is_item(&self) -> bool {
        matches!(self.form, Form::Item)
    }

    pub(super) fn is_paragraph(&self) -> bool {
        matches!(self.form, Form::Paragraph)
    }

    /// The heading, or the label without what follows it.
    pub(super) fn name(&self) -> &str {
        let label = self.line.label().filter(|_| !self.is_heading());
        label.map_or(&self.line.text, |(label, _)| label)
    }

    /// What follows the label on its own line.
    pub(super) fn after_label(&self) -> &str {
        let names_topic = |label: &str| !self.is_heading() || Topic::of_label(label).is_some();
        self.line.label().filter(|(label, _)| names_topic(label)).map_or("", |(_, rest)| rest)
    }

    /// Whether `next` belongs under this paragraph, as a list does under "For admins:".
    fn introduces(&self, next: &Node) -> bool {
        let last = self.children.last();
        match &next.form {
            _ if !self.is_paragraph() || !self.line.leads_in() => false,
            Form::Item => last.is_none_or(Node::is_item),
            Form::Paragraph => last.is_none() && next.topic.is_none() && !next.line.leads_in(),
            Form::Code { .. } | Form::Table(_) => last.is_none(),
            Form::Heading(_) => false,
        }
    }
}

/// The top-level nodes of a PRD.
pub(super) fn read(markdown: &Markdown) -> Vec<Node> {
    let mut nodes = nest(flatten(markdown, &markdown.blocks));
    // "Acceptance tests" as the title of a whole plan does not make a criterion of each line.
    if let [title] = &mut nodes[..]
        && matches!(title.form, Form::Heading(1))
        && title.children.iter().any(Node::is_heading)
    {
        title.topic = None;
    }
    nodes
}

fn flatten(markdown: &Markdown, blocks: &[Block]) -> Vec<Node> {
    let mut nodes = Vec::new();
    for block in blocks {
        let lines = || markdown.lines(&block.span);
        let unquoted = || lines().map(|(_, line)| line.trim_start_matches(['>', ' ']));
        match &block.kind {
            Kind::Heading(level) => {
                let words: Vec<&str> =
                    unquoted().filter(|line| !line.chars().all(|c| "=-".contains(c))).collect();
                let line = Line::read(words.join(" ").trim_matches('#'));
                nodes.push(Node::new(Form::Heading(*level), line));
            }
            Kind::Paragraph => {
                let words: Vec<&str> = unquoted().map(without_hard_break).collect();
                let paragraph = |part| Node::new(Form::Paragraph, Line::read(part));
                nodes.extend(labelled_parts(&words.join(" ")).into_iter().map(paragraph));
            }
            Kind::Item => {
                let mut inner = flatten(markdown, &block.children).into_iter();
                let lead = block.lead().and_then(|_| inner.next());
                let item = Node::new(Form::Item, lead.map(|lead| lead.line).unwrap_or_default());
                nodes.push(Node { children: nest(inner.collect()), ..item });
            }
            Kind::Quote => nodes.extend(flatten(markdown, &block.children)),
            Kind::Fence { language, .. } => {
                let code = lines().skip(1).map(|(_, line)| line);
                let code = code.filter(|line| !line.starts_with("```") && !line.starts_with("~~~"));
                let language =
                    if block.is_gherkin_fence() { "gherkin" } else { language }.to_owned();
                let form = Form::Code { language, lines: code.map(str::to_owned).collect() };
                nodes.push(Node::new(form, Line::default()));
            }
            Kind::Table => {
                let cell = |cell: &Span| Line::read(&markdown.source(cell).replace("\\|", "|"));
                let rows = markdown.rows(block).map(|row| row.cells.iter().map(cell).collect());
                nodes.push(Node::new(Form::Table(rows.collect()), Line::default()));
            }
            Kind::IndentedCode | Kind::Html | Kind::Rule => {}
        }
    }
    nodes
}

fn without_hard_break(line: &str) -> &str {
    line.strip_suffix('\\').filter(|rest| !rest.ends_with('\\')).unwrap_or(line)
}

/// Splits a paragraph at each known bold label or criterion ID. Markdown joins lines such as
/// `**Goal:** …` and `**Files:** …` into one paragraph if no blank line separates them.
fn labelled_parts(paragraph: &str) -> Vec<&str> {
    let marks: Vec<usize> = paragraph.match_indices("**").map(|(at, _)| at).collect();
    let mut parts = Vec::new();
    let mut start = 0;
    let mut in_known = false;
    for pair in marks.chunks_exact(2) {
        let bold = &paragraph[pair[0] + 2..pair[1]];
        let after = &paragraph[pair[1] + 2..];
        if !bold.ends_with(COLONS) && !after.starts_with(COLONS) {
            continue;
        }
        let known = Topic::of_label(bold).is_some() || super::line::split_id(bold).is_some();
        if (known || in_known) && paragraph[start..pair[0]].len() > "[x] ✅ ".len() {
            parts.push(&paragraph[start..pair[0]]);
            start = pair[0];
        }
        in_known = known;
    }
    parts.push(&paragraph[start..]);
    parts
}

/// Puts each node under the paragraph that introduces it, or else under its heading.
fn nest(flatten: Vec<Node>) -> Vec<Node> {
    let mut grouped: Vec<Node> = Vec::new();
    for node in flatten {
        match grouped.last_mut() {
            Some(last) if last.introduces(&node) => last.children.push(node),
            _ => grouped.push(node),
        }
    }
    let mut nodes = Vec::new();
    grouped.into_iter().for_each(|node| insert_under_heading(&mut nodes, node));
    nodes
}

fn insert_under_heading(siblings: &mut Vec<Node>, node: Node) {
    let level = |node: &Node| if let Form::Heading(level) = node.form { level } else { u8::MAX };
    match siblings.last_mut() {
        Some(last) if level(last) < level(&node) => insert_under_heading(&mut last.children, node),
        _ => siblings.push(node),
    }
}
