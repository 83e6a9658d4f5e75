//! Reads a whole expectations file.

use std::collections::HashSet;

use super::fields::{mentions_wish_id, stray_wish};
use super::{Labels, Wish, frontmatter, labels, parse_wish};
use crate::markdown::{Kind, Markdown};
use crate::text::label_key;
use crate::{Problem, Span, Text, WishId};

/// A parsed expectations file. If it has a fatal problem, some wishes may be missing.
#[derive(Debug, Default)]
pub struct Expectations {
    /// The `schema_version`, from 1 to 4. `None` if it is missing or invalid.
    pub schema: Option<u8>,
    /// When the wishes were written down, as typed.
    pub captured_at: Option<String>,
    /// The labels that the file uses, and that wishes added to it get.
    pub labels: Labels,
    /// The wishes that could be read, in file order.
    pub wishes: Vec<Wish>,
    /// What is wrong with the file, in the order of its text.
    pub problems: Vec<Problem>,
    /// The heading of the wishes' section.
    pub(super) section: Option<Span>,
    has_no_items: bool,
}

impl Expectations {
    /// Reads the file. `task` is the ID in its name. Whatever is wrong with it ends up in
    /// `problems`.
    pub fn parse(text: &Text, task: &str) -> Self {
        let mut file = Self::default();
        if let Err(problem) = file.read(text, task) {
            file.problems.push(problem);
        }
        file.problems.sort_by_key(|problem| problem.span.start);
        file
    }

    /// Whether a problem is so serious that the other fields cannot be trusted.
    pub fn is_malformed(&self) -> bool {
        self.problems.iter().any(Problem::is_fatal)
    }

    /// Whether its only fatal problem is that it has no wishes.
    pub fn only_lacks_wishes(&self) -> bool {
        self.has_no_items && self.problems.iter().filter(|problem| problem.is_fatal()).count() == 1
    }

    /// The wish with this ID, in any letter case.
    pub fn wish(&self, id: &WishId) -> Option<&Wish> {
        self.wishes.iter().find(|wish| wish.id.same_as(id))
    }

    fn read(&mut self, text: &Text, task: &str) -> Result<(), Problem> {
        let (frontmatter, markdown) = Markdown::with_frontmatter(text)?;
        let keys = frontmatter::read(&frontmatter, task, &mut self.problems);
        self.schema = keys.schema;
        self.captured_at = keys.captured_at;
        self.problems.extend(markdown.problems.iter().cloned());
        self.problems.extend(markdown.placeholders());
        let items = self.read_body(text, &markdown, task);
        self.report_duplicate_ids();
        for comment in markdown.comments.iter().filter(|c| mentions_wish_id(text.slice(c))) {
            let help = "to drop a wish, keep it and give it the status `deleted`";
            let message = "a wish in this comment is hidden and does not count";
            self.problems.push(Problem::advice(comment.clone(), message, help));
        }
        let first_line = || text.numbered_line(1);
        if self.section.is_none() {
            self.problems.push(Problem::malformed(
                items.first().cloned().unwrap_or_else(first_line),
                "missing required heading '## Ожидания' (or '## Expectations')",
                "put that heading on a line of its own above the first wish",
            ));
        }
        self.has_no_items = items.is_empty();
        if self.has_no_items {
            self.problems.push(Problem::malformed(
                self.section.clone().unwrap_or_else(first_line),
                "no items found under ## Ожидания (file appears empty)",
                format!("add a wish: accord expect add {task} \"what you want\""),
            ));
        }
        Ok(())
    }

    /// Reads the wishes. Returns the header of each, including those that could not be read.
    fn read_body(&mut self, text: &Text, markdown: &Markdown, task: &str) -> Vec<Span> {
        let mut items = Vec::new();
        let mut in_section = false;
        for block in &markdown.blocks {
            if let Kind::Heading(level @ ..=2) = block.kind {
                let opens = level == 2 && labels::is_section(&block.text, text, &block.span);
                if opens && self.section.is_none() {
                    self.section = Some(block.span.clone());
                    self.labels = Labels::of_heading(&block.text);
                }
                in_section = opens || label_key(&block.text).starts_with("prdappendmerge");
            } else if let Some(header) = parse_wish::header(block, markdown) {
                items.push(header.span.clone());
                let context = parse_wish::Context { markdown, schema: self.schema, task };
                self.wishes.extend(parse_wish::read(
                    block,
                    header,
                    items.len(),
                    &context,
                    &mut self.problems,
                ));
                if !in_section && self.section.is_some() {
                    self.problems.push(Problem::advice(
                        header.span.clone(),
                        format!(
                            "item {} stands outside the expectations section; it counts all the \
                             same",
                            items.len()
                        ),
                        "move it up to the other wishes",
                    ));
                }
            } else {
                self.problems.extend(stray_wish(block, markdown, in_section));
            }
        }
        items
    }

    fn report_duplicate_ids(&mut self) {
        let mut seen = HashSet::new();
        for wish in self.wishes.iter().filter(|wish| !seen.insert(wish.id.as_str().to_lowercase()))
        {
            self.problems.push(Problem::malformed(
                wish.id_span.clone(),
                format!("item {} has a duplicate wish_id: {}", wish.number, wish.id),
                "give each wish an ID of its own",
            ));
        }
    }
}
