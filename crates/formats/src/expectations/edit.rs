//! Edits to an expectations file. Each is a set of splices: all other bytes stay.

use super::history::escape_reason;
use super::labels::Label;
use super::{EvidenceType, Expectations, HistoryEntry, OverrideAuthor, OverrideClass, Wish};
use crate::frontmatter::Frontmatter;
use crate::spec::Evidence;
use crate::{Span, Splice, TaskId, Text, code_span, one_line};

/// Moves `wish` to `entry.to` and adds the entry to its history.
pub fn set_status(text: &Text, wish: &Wish, entry: &HistoryEntry<'_>) -> Vec<Splice> {
    let values = wish.layout.status_values.iter().filter(|_| entry.to != wish.status);
    let replaced = values.map(|span| Splice::replace(span.clone(), entry.to.as_str()));
    replaced
        .chain([sibling_after(text, &wish.layout.last_history_item, &entry.to_string())])
        .collect()
}

pub struct NewOverride<'a> {
    pub reason: &'a str,
    pub by: OverrideAuthor,
    pub class: Option<OverrideClass>,
    pub artifact: Option<&'a TaskId>,
}

/// Writes the override's fields, in place of those of an earlier one.
pub fn set_override(text: &Text, wish: &Wish, new: &NewOverride<'_>) -> Vec<Splice> {
    let fields = [
        (Label::Override, "override", Some(escape_reason(new.reason))),
        (Label::OverrideBy, "override_by", Some(new.by.to_string())),
        (Label::OverrideClass, "override_class", new.class.map(|class| class.to_string())),
        (Label::OverrideArtifact, "override_artifact", new.artifact.map(TaskId::to_string)),
    ];
    set_fields(text, wish, fields)
}

/// How a wish is proven. What is absent here stays as the wish has it.
pub struct NewProof {
    pub proof: Vec<Evidence>,
    pub budget: Option<String>,
    pub contains: Option<String>,
    pub lacks: Option<String>,
    pub evidence_type: Option<EvidenceType>,
}

impl NewProof {
    pub fn is_in(&self, wish: &Wish) -> bool {
        let texts = [(&self.contains, &wish.contains), (&self.lacks, &wish.lacks)];
        (self.proof.is_empty() || self.proof == wish.proof)
            && (self.budget.is_none() || wish.budget.is_some())
            && texts.iter().all(|(new, now)| new.is_none() || new.as_deref().map(one_line) == **now)
    }
}

pub fn set_proof(text: &Text, wish: &Wish, new: &NewProof) -> Vec<Splice> {
    let as_code = |text| code_span::around(&one_line(text));
    let list: Vec<String> = new.proof.iter().map(Evidence::to_markdown).collect();
    let fields = [
        (Label::EvidenceType, "evidence_type", new.evidence_type.map(|kind| kind.to_string())),
        (Label::Proof, "proof", (!list.is_empty()).then(|| list.join(", "))),
        (Label::Budget, "budget", new.budget.as_deref().map(escape_reason)),
        (Label::Contains, "contains", new.contains.as_deref().map(as_code)),
        (Label::Lacks, "lacks", new.lacks.as_deref().map(as_code)),
    ];
    set_fields(text, wish, fields.into_iter().filter(|(_, _, value)| value.is_some()))
}

/// Writes each field in place of the wish's own, and removes one that has no value.
fn set_fields(
    text: &Text,
    wish: &Wish,
    fields: impl IntoIterator<Item = (Label, &'static str, Option<String>)>,
) -> Vec<Splice> {
    let mut splices = Vec::new();
    for (label, name, value) in fields {
        let old = wish.layout.fields.iter().find(|field| field.label == label);
        splices.extend(old.iter().flat_map(|old| &old.repeats).map(|item| remove(text, item)));
        splices.extend(match (old, value.map(|value| format!("{name}: {value}"))) {
            (Some(old), Some(line)) => Some(Splice::replace(old.span.clone(), line)),
            (Some(old), None) => Some(remove(text, &(old.bullet..old.span.end))),
            (None, line) => line.map(|line| sibling_after(text, &wish.layout.id_item, &line)),
        });
    }
    splices
}

/// Takes out a list item with the line end before it.
fn remove(text: &Text, item: &Span) -> Splice {
    let line_before = text.numbered_line(text.line_number(item.start) - 1);
    Splice::replace(line_before.end..item.end, "")
}

/// Adds `items`, wishes rendered with `-` bullets, after the last wish. They take the place of
/// a lone placeholder wish, which is nobody's text. `None` if the file has no place for them.
pub fn append(text: &Text, file: &Expectations, items: &[String]) -> Option<Vec<Splice>> {
    let last = file.wishes.last();
    let bullet =
        last.map_or("-", |wish| text.slice(&(wish.layout.item.start..wish.layout.item.start + 1)));
    let bullet = if matches!(bullet, "*" | "+") { bullet } else { "-" };
    let restyle = |line: &str| match line.trim_start().strip_prefix("- ") {
        Some(rest) => format!("{}{bullet} {rest}", &line[..line.len() - line.trim_start().len()]),
        None => line.to_owned(),
    };
    let items: Vec<String> = items
        .iter()
        .map(|item| item.trim_end().lines().map(restyle).collect::<Vec<_>>().join("\n"))
        .collect();
    let items = items.join("\n\n");
    if let [only] = file.wishes.as_slice()
        && only.is_blank()
    {
        return Some(vec![Splice::replace(only.layout.item.clone(), items)]);
    }
    let after = last.map(|wish| &wish.layout.item).or(file.section.as_ref())?;
    let added = Splice::insert(text.line_span(after.end).end, format!("\n\n{items}"));
    let amended = Frontmatter::find(text).ok()?.replace_word("status", "canonical", "amended");
    Some(amended.into_iter().chain([added]).collect())
}

/// A new list item after `item`, with its indent and bullet.
fn sibling_after(text: &Text, item: &Span, content: &str) -> Splice {
    let line = text.slice(&text.line_span(item.start));
    let after_bullet = line.trim_start().trim_start_matches(|c: char| !c.is_whitespace());
    let prefix = &line[..line.len() - after_bullet.trim_start().len()];
    Splice::insert(text.line_span(item.end).end, format!("\n{prefix}{content}"))
}
