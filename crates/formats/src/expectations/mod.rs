//! `<ID>-expectations.md`: the wishes by which a person accepts a task.

pub mod budget;
pub mod edit;
mod fields;
mod head;
mod history;
mod labels;
mod proof;
mod quantity;
mod schemas;
mod wish;

use std::collections::HashSet;

pub use history::{HistoryEntry, HistoryLine};
pub use labels::{LabelSet, Labels};
pub use wish::{BLANK_CRITERION, BLANK_WISH, Override, Wish};

use crate::frontmatter::Frontmatter;
use crate::keyword::keywords;
use crate::markdown::{Block, Kind, Markdown};
use crate::text::label_key;
use crate::{Problem, Span, Text};

keywords! {
    /// Whether a wish has come true, as its author or an agent has recorded it.
    WishStatus {
        /// Nobody has checked it yet.
        Pending = "pending",
        /// It has come true.
        Met = "met",
        /// It has come true in part.
        Partial = "partial",
        /// It has not come true.
        Missed = "missed",
        /// It does not apply to this work.
        NotApplicable = "n-a",
        /// It was withdrawn. It stays in the file for the record.
        Deleted = "deleted",
    }
}

impl WishStatus {
    /// Whether the wish blocks unless it is overridden.
    pub fn is_failing(self) -> bool {
        matches!(self, Self::Partial | Self::Missed)
    }
}

keywords! {
    /// How a wish is shown to be met.
    EvidenceType {
        /// By running something.
        Empirical = "empirical",
        /// By looking at files.
        Static = "static",
        /// By comparing a number with a budget.
        Measurement = "measurement",
    }
}

keywords! {
    /// Who wrote an override.
    OverrideAuthor {
        /// The person who asked for the task.
        Operator = "operator",
        /// A coding agent.
        Agent = "agent",
    }
}

keywords! {
    /// Why an agent overrides a wish.
    OverrideClass {
        /// It can only be checked after some time has passed.
        TimeDependent = "time-dependent",
        /// Something outside the project prevents it.
        ExternalBlocker = "external-blocker",
        /// The person who asked for the task agreed.
        OperatorAuthorized = "operator-authorized",
        /// It is outside the scope of the plan.
        PlanScopeBoundary = "plan-scope-boundary",
    }
}

/// The shortest reason that an override or another decision may give, in characters.
pub const MIN_REASON_CHARS: usize = 10;

#[derive(Debug, Default)]
pub struct Expectations {
    /// 1 to 4; `None` if the frontmatter does not say or is broken.
    pub schema: Option<u8>,
    pub captured_at: Option<String>,
    /// The labels that the file uses, and that wishes added to it get.
    pub labels: Labels,
    /// The wishes that could be read, in file order.
    pub wishes: Vec<Wish>,
    pub problems: Vec<Problem>,
    section: Option<Span>,
    has_no_items: bool,
}

impl Expectations {
    /// `named` is the task ID that the file's name gives.
    pub fn parse(text: &Text, named: &str) -> Self {
        let mut file = Self::default();
        if let Err(problem) = file.read(text, named) {
            file.problems.push(problem);
        }
        file.problems.sort_by_key(|problem| problem.span.start);
        file
    }

    pub fn is_malformed(&self) -> bool {
        self.problems.iter().any(Problem::is_fatal)
    }

    /// Whether a first wish is all that the file needs to be sound.
    pub fn only_lacks_wishes(&self) -> bool {
        self.has_no_items && self.problems.iter().filter(|problem| problem.is_fatal()).count() == 1
    }

    pub fn wish(&self, id: &crate::WishId) -> Option<&Wish> {
        self.wishes.iter().find(|wish| wish.id.same_as(id))
    }

    fn read(&mut self, text: &Text, named: &str) -> Result<(), Problem> {
        let frontmatter = Frontmatter::find(text)?;
        let markdown = Markdown::parse(text, frontmatter.body_start)?;
        head::read(&frontmatter, named, self);
        self.problems.extend(markdown.problems.iter().cloned());
        self.problems.extend(markdown.placeholders());
        let items = self.read_body(text, &markdown, named);
        self.refuse_repeated_ids();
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
                format!("add a wish: accord expect add {named} \"what you want\""),
            ));
        }
        Ok(())
    }

    /// Returns the header of each item, readable or not.
    fn read_body(&mut self, text: &Text, markdown: &Markdown, named: &str) -> Vec<Span> {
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
            } else if let Some(header) = wish::header(block, markdown) {
                items.push(header.span.clone());
                let context = wish::Context { markdown, schema: self.schema, task: named };
                self.wishes.extend(wish::read(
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

    fn refuse_repeated_ids(&mut self) {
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

fn mentions_wish_id(source: &str) -> bool {
    source
        .lines()
        .any(|line| line.split_once(':').is_some_and(|(key, _)| label_key(key) == "wishid"))
}

/// Parts of a wish where no wish is read: they might hide a miss, so they are refused.
/// Outside the wishes only an ID or a status gives one away; notes there are free prose.
fn stray_wish(block: &Block, markdown: &Markdown, among_wishes: bool) -> Option<Problem> {
    let found = block.walk().find(|inner| match inner.kind {
        Kind::Item => fields::label_of(inner)
            .is_some_and(|(label, _)| label.marks_a_wish() || (among_wishes && label.is_checked())),
        Kind::Paragraph | Kind::IndentedCode | Kind::Html => {
            mentions_wish_id(markdown.source(&inner.span)) && !inner.text.contains("`wish_id")
        }
        _ => false,
    })?;
    Some(Problem::malformed(
        found.span.clone(),
        "this looks like part of a wish, but no wish header opens it",
        "start each wish as a top-level bullet `- **1. Title**` and indent its fields below it",
    ))
}
