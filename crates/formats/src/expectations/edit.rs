//! Edits to an expectations file. Each changes as few bytes as it can.

use super::history::escape_reason;
use super::labels::Label;
use super::{EvidenceType, Expectations, HistoryEntry, OverrideAuthor, OverrideClass, Wish};
use crate::markdown::{Frontmatter, code_span};
use crate::spec::Evidence;
use crate::{Span, Splice, TaskId, Text, one_line};

/// The edits that give `wish` the status `entry.to` and add `entry` to its history.
pub fn set_status(text: &Text, wish: &Wish, entry: &HistoryEntry<'_>) -> Vec<Splice> {
    let values = wish.layout.status_values.iter().filter(|_| entry.to != wish.status);
    let replaced = values.map(|span| Splice::replace(span.clone(), entry.to.as_str()));
    replaced
        .chain([sibling_after(text, &wish.layout.last_history_item, &entry.to_string())])
        .collect()
}

/// The override that [`set_override`] writes.
pub struct NewOverride<'a> {
    /// Why the wish may fail.
    pub reason: &'a str,
    /// Who says so.
    pub by: OverrideAuthor,
    /// The kind of reason.
    pub class: Option<OverrideClass>,
    /// The task that follows up on the wish.
    pub artifact: Option<&'a TaskId>,
}

/// The edits that write an override, replacing any earlier one.
pub fn set_override(text: &Text, wish: &Wish, new: &NewOverride<'_>) -> Vec<Splice> {
    let fields = [
        (Label::Override, "override", Some(escape_reason(new.reason))),
        (Label::OverrideBy, "override_by", Some(new.by.to_string())),
        (Label::OverrideClass, "override_class", new.class.map(|class| class.to_string())),
        (Label::OverrideArtifact, "override_artifact", new.artifact.map(TaskId::to_string)),
    ];
    set_fields(text, wish, fields)
}

/// The fields that [`set_proof`] writes. One that is empty here is left as it is.
pub struct NewProof {
    /// The checks, tests and files to cite.
    pub proof: Vec<Evidence>,
    /// The limit for a measurement.
    pub budget: Option<String>,
    /// Text that each cited file must have.
    pub contains: Option<String>,
    /// Text that no cited file may have.
    pub lacks: Option<String>,
    /// How the wish is shown to be met.
    pub evidence_type: Option<EvidenceType>,
}

impl NewProof {
    /// Whether `wish` has these values, to check that an edit reads back.
    pub fn is_applied_to(&self, wish: &Wish) -> bool {
        let texts = [(&self.contains, &wish.contains), (&self.lacks, &wish.lacks)];
        (self.proof.is_empty() || self.proof == wish.proof)
            && (self.budget.is_none() || wish.budget.is_some())
            && texts.iter().all(|(new, now)| new.is_none() || new.as_deref().map(one_line) == **now)
    }
}

/// The edits that write how a wish is proven.
pub fn set_proof(text: &Text, wish: &Wish, new: &NewProof) -> Vec<Splice> {
    let as_code = |text| code_span(&one_line(text));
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

/// Removes a list item, with the line break before it.
fn remove(text: &Text, item: &Span) -> Splice {
    let line_before = text.numbered_line(text.line_number(item.start) - 1);
    Splice::replace(line_before.end..item.end, "")
}

/// The edits that add `items` after the last wish. Each item is a rendered wish with `-` bullets.
///
/// If the only wish is a placeholder, they replace it. `None` if the file has no place for them.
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
