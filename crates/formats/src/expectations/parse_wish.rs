//! Reads one wish from its list item.

use super::fields::{Field, Fields, label_of};
use super::history::{HistoryLine, read_history, read_status};
use super::labels::Label;
use super::proof::{read_proof, read_text};
use super::schemas::{
    check_customer_fields, is_about_live_system, read_artifact, read_evidence_type,
};
use super::wish::Layout;
use super::{EvidenceType, Override, Wish, WishStatus};
use crate::markdown::{Block, Kind, Markdown, is_placeholder};
use crate::{CriterionId, Problem, Span, WishId};

/// What a wish needs to know about its file.
pub(super) struct Context<'a> {
    pub(super) markdown: &'a Markdown,
    pub(super) schema: Option<u8>,
    pub(super) task: &'a str,
}

/// The `**1. Title**` that a wish opens with, if `block` is one.
pub(super) fn header<'a>(block: &'a Block, markdown: &Markdown) -> Option<&'a Block> {
    let lead = block.lead().filter(|_| block.kind == Kind::Item)?;
    let source = markdown.source(&lead.span);
    let numbered = source.strip_prefix("**").or_else(|| source.strip_prefix("__"))?;
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_dot = rest.trim_start_matches('\\').strip_prefix('.')?;
    (rest.len() < numbered.len() && after_dot.starts_with(char::is_whitespace)).then_some(lead)
}

/// Reads the wish in `item`, which is the file's wish `number`. `None` if it lacks an ID, a history
/// or a status.
pub(super) fn read(
    item: &Block,
    header: &Block,
    number: usize,
    context: &Context<'_>,
    problems: &mut Vec<Problem>,
) -> Option<Wish> {
    let fields =
        &mut Fields::collect(item, header.span.clone(), number, context.markdown, problems);
    let title = header.text.split_once(". ").map_or("", |(_, title)| title).to_owned();
    let places = fields.places(Label::is_checked);
    let id = read_id(fields);
    let wish = read_prose(fields, Label::Wish);
    let criterion = read_prose(fields, Label::Criterion);
    if wish.is_none() {
        fields.advise(
            header.span.clone(),
            "does not say what is wanted",
            "add `- What I want to verify: …`",
        );
    }
    let mut links: Vec<CriterionId> = fields
        .take(Label::Link)
        .map(|link| CriterionId::all_in(&link.value).collect())
        .unwrap_or_default();
    links.dedup();
    let evidence_type = read_evidence_type(fields, context.schema);
    let proof = fields.take(Label::Proof);
    let proof_span = proof.as_ref().map(|field| field.span.clone());
    let proof = proof.map(|field| read_proof(&field, context.markdown)).unwrap_or_default();
    let [contains, lacks] =
        [Label::Contains, Label::Lacks].map(|label| read_text(fields, label, context.markdown));
    let budget = fields.take(Label::Budget).map(|field| field.value);
    let artifact = match (context.schema, &id) {
        (Some(3..), Some((id, field))) => {
            let needs_mode = evidence_type == Some(EvidenceType::Empirical)
                && criterion.as_deref().is_some_and(is_about_live_system);
            read_artifact(fields, id, needs_mode.then_some(&field.span), context.markdown)
        }
        _ => None,
    };
    if context.schema == Some(4) {
        check_customer_fields(fields, context.task);
    }
    let override_ = read_override(fields);
    let history = read_history(fields);
    let status = read_status(fields);
    let (id, id_field) = id?;
    let (history, last_history_item) = history?;
    let (status, status_values) = status?;
    let status_span = status_values.first()?.clone();
    check_against_history(fields, &id, status, &status_span, &history, context.task);
    let whole = context.markdown.with_trailing_comments(&item.span);
    let layout = Layout {
        has_notes: item.children.iter().skip(1).any(|child| label_of(child).is_none())
            || context.markdown.comments.iter().any(|comment| whole.contains(&comment.start)),
        item: whole,
        id_item: context.markdown.with_trailing_comments(&id_field.item.span),
        last_history_item: context.markdown.with_trailing_comments(&last_history_item),
        status_values,
        fields: places,
    };
    Some(Wish {
        number,
        id,
        id_span: id_field.span,
        title,
        wish,
        criterion,
        links,
        evidence_type,
        proof,
        proof_span,
        budget,
        contains,
        lacks,
        artifact,
        override_,
        history,
        status,
        status_span,
        layout,
    })
}

fn read_id<'a>(fields: &mut Fields<'a>) -> Option<(WishId, Field<'a>)> {
    let Some(field) = fields.take(Label::Id) else {
        fields.missing("wish_id", "add `- wish_id: a-short-name`, indented below the header");
        return None;
    };
    match field.word().parse() {
        Ok(id) => Some((id, field)),
        Err(help) => {
            fields.refuse(field.span, format!("wish_id is not a slug: {}", field.value), help);
            None
        }
    }
}

fn read_prose(fields: &mut Fields<'_>, label: Label) -> Option<String> {
    let field = fields.take(label)?;
    if is_placeholder(&field.value) && field.value.chars().any(char::is_alphanumeric) {
        fields.placeholder(field.span);
    }
    Some(field.value)
}

fn read_override(fields: &mut Fields<'_>) -> Option<Override> {
    let reason = fields.take(Label::Override);
    let mut word = |label| fields.take(label).map(|field| field.word().to_owned());
    let by = word(Label::OverrideBy);
    let class = word(Label::OverrideClass);
    let artifact = word(Label::OverrideArtifact);
    reason.map(|field| Override { span: field.span, reason: field.value, by, class, artifact })
}

/// Reports a status that the history does not end in. That is an error if it hides a failure.
fn check_against_history(
    fields: &mut Fields<'_>,
    id: &WishId,
    status: WishStatus,
    span: &Span,
    history: &[HistoryLine],
    task: &str,
) {
    let Some(recorded) = history.iter().rev().find_map(|line| line.to).filter(|to| *to != status)
    else {
        return;
    };
    let message = format!("has the status {status}, but its history ends in {recorded}");
    let help = format!("record the change: accord expect set {task} {id} {status} --reason \"…\"");
    if recorded.is_failing() && !status.is_failing() {
        fields.refuse(span.clone(), message, help);
    } else {
        fields.advise(span.clone(), message, help);
    }
}
