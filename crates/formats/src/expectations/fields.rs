//! The fields of a wish: the `- label: value` items below its header.

use std::collections::BTreeMap;

use super::labels::Label;
use crate::markdown::{Block, Kind, Markdown, typed_name};
use crate::text::{label_key, one_line};
use crate::{Problem, Span};

/// One field of a wish.
pub(super) struct Field<'a> {
    pub(super) item: &'a Block,
    /// The label and the value.
    pub(super) span: Span,
    pub(super) value: String,
    /// Later fields with the same label and value.
    pub(super) repeats: Vec<Field<'a>>,
}

impl Field<'_> {
    /// The value of a field that holds one word, without backticks or quotes.
    pub(super) fn word(&self) -> &str {
        self.value.trim_matches(['`', '"', '\''])
    }

    /// The value as it is typed, with its Markdown, on one line.
    pub(super) fn typed(&self, markdown: &Markdown) -> String {
        let typed = markdown.source(&self.span).split_once(':').map_or("", |(_, value)| value);
        one_line(typed.trim_start_matches("** "))
    }

    /// The value as a path or a name, in which `_` and `*` are no emphasis.
    pub(super) fn literal(&self, markdown: &Markdown) -> String {
        typed_name(self.typed(markdown).trim_matches(['"', '\'']))
    }
}

/// The label that a list item opens with, and the text after its colon.
pub(super) fn label_of(item: &Block) -> Option<(Label, &str)> {
    let text = &item.lead()?.text;
    let (label, value) = text.split_once(':').unwrap_or((text, ""));
    Some((Label::parse(label)?, value.trim()))
}

/// The fields of one wish that have not been taken yet, and a place to report its problems.
pub(super) struct Fields<'a> {
    by_label: BTreeMap<Label, Field<'a>>,
    number: usize,
    header: Span,
    problems: &'a mut Vec<Problem>,
}

impl<'a> Fields<'a> {
    /// Gathers the fields of `wish`, which is the file's wish `number`.
    pub(super) fn collect(
        wish: &'a Block,
        header: Span,
        number: usize,
        markdown: &Markdown,
        problems: &'a mut Vec<Problem>,
    ) -> Self {
        let mut fields = Self { by_label: BTreeMap::new(), number, header, problems };
        for child in wish.children.iter().skip(1) {
            match (label_of(child), child.lead()) {
                (Some((label, value)), Some(lead)) if child.kind == Kind::Item => {
                    let mut field = Field {
                        item: child,
                        span: lead.span.clone(),
                        value: value.into(),
                        repeats: Vec::new(),
                    };
                    for more in child.children.iter().skip(1).filter(|b| b.kind == Kind::Paragraph)
                    {
                        field.value = one_line(&format!("{} {}", field.value, more.text));
                        field.span.end = more.span.end;
                    }
                    fields.add(label, field, &lead.text);
                    fields.check_nested(child, markdown);
                }
                _ => fields.problems.extend(stray_wish(child, markdown, false)),
            }
        }
        fields
    }

    fn add(&mut self, label: Label, field: Field<'a>, line: &str) {
        let Some(first) = self.by_label.get_mut(&label) else {
            self.by_label.insert(label, field);
            return;
        };
        let name = line.split(':').next().unwrap_or_default();
        if first.value == field.value {
            let span = field.span.clone();
            first.repeats.push(field);
            self.advise(span, format!("repeats {name}"), "remove one of the two lines");
        } else {
            let message = format!("has {name} twice, and it is unclear which one holds");
            self.refuse(field.span, message, "keep one, or give the second wish its own header");
        }
    }

    /// Reports fields that are indented too far, since they are not read as fields.
    fn check_nested(&mut self, field: &Block, markdown: &Markdown) {
        for child in field.children.iter().skip(1) {
            self.problems.extend(stray_wish(child, markdown, false));
            let is_override =
                |block: &&Block| matches!(label_of(block), Some((Label::Override, _)));
            if let Some(nested) = child.walk().find(is_override) {
                let message = "has an override that is nested too deep, so it does not count";
                let help = "indent the override lines as far as `wish_id`";
                self.advise(nested.span.clone(), message, help);
            }
        }
    }

    /// The positions of the remaining fields whose label `labels` accepts.
    pub(super) fn places(&self, labels: impl Fn(Label) -> bool) -> Vec<FieldPlace> {
        let place = |(label, field): (&Label, &Field<'_>)| FieldPlace {
            label: *label,
            bullet: field.item.span.start,
            span: field.span.clone(),
            repeats: field.repeats.iter().map(|same| same.item.span.start..same.span.end).collect(),
        };
        self.by_label.iter().filter(|(label, _)| labels(**label)).map(place).collect()
    }

    /// Removes a field and returns it. One with an empty value counts as absent.
    pub(super) fn take(&mut self, label: Label) -> Option<Field<'a>> {
        self.take_even_if_empty(label).filter(|field| !field.word().is_empty())
    }

    pub(super) fn take_even_if_empty(&mut self, label: Label) -> Option<Field<'a>> {
        self.by_label.remove(&label)
    }

    /// Reports an error in this wish. `what` continues the sentence "item 2 …".
    pub(super) fn refuse(&mut self, span: Span, what: impl AsRef<str>, help: impl Into<String>) {
        let message = format!("item {} {}", self.number, what.as_ref());
        self.problems.push(Problem::malformed(span, message, help));
    }

    /// Reports that the wish lacks `what`.
    pub(super) fn missing(&mut self, what: &str, help: impl Into<String>) {
        self.refuse(self.header.clone(), format!("missing {what}"), help);
    }

    /// Like [`Self::refuse`], for a problem that leaves the wish's meaning clear.
    pub(super) fn advise(&mut self, span: Span, what: impl AsRef<str>, help: impl Into<String>) {
        let message = format!("item {} {}", self.number, what.as_ref());
        self.problems.push(Problem::advice(span, message, help));
    }

    /// Reports a placeholder at `span`.
    pub(super) fn placeholder(&mut self, span: Span) {
        self.problems.push(crate::markdown::placeholder_problem(span));
    }
}

pub(super) fn mentions_wish_id(source: &str) -> bool {
    source
        .lines()
        .any(|line| line.split_once(':').is_some_and(|(key, _)| label_key(key) == "wishid"))
}

/// Reports fields of a wish that are not below a wish's header, since they might hide a missed
/// wish. Outside the wishes' section (`among_wishes` is false) only an ID, history or status is
/// reported, because notes there are free prose.
pub(super) fn stray_wish(
    block: &Block,
    markdown: &Markdown,
    among_wishes: bool,
) -> Option<Problem> {
    let found = block.walk().find(|inner| match inner.kind {
        Kind::Item => label_of(inner)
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

/// Where one field of a wish is, for editing it.
#[derive(Clone, Debug)]
pub(super) struct FieldPlace {
    pub(super) label: Label,
    /// The start of its list item.
    pub(super) bullet: usize,
    /// The label and the value.
    pub(super) span: Span,
    /// The later items with the same label and value.
    pub(super) repeats: Vec<Span>,
}
