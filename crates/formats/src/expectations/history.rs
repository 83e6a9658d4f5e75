//! A wish's status history, and its current status.

use std::fmt;

use super::WishStatus;
use super::fields::{Field, Fields, label_of};
use super::labels::Label;
use crate::markdown::{Block, Kind, PLACEHOLDER, escape};
use crate::text::shortened;
use crate::{Span, leading_date};

/// A line of a wish's history as it was read.
#[derive(Clone, Debug)]
pub struct HistoryLine {
    /// Where it is written.
    pub span: Span,
    /// The line as plain text.
    pub text: String,
    /// The status that the line moved the wish to, if it says.
    pub to: Option<WishStatus>,
    /// What follows `reason:`.
    pub reason: String,
}

impl HistoryLine {
    /// The stage of the lines that `accord prove` writes.
    pub const PROVE_STAGE: &str = "accord prove";

    /// Whether `accord prove` wrote it.
    pub fn is_from_prove(&self) -> bool {
        self.text.split('·').any(|part| part.trim() == Self::PROVE_STAGE)
    }

    fn parse(line: &Block) -> Option<Self> {
        let text = &line.text;
        let (third_dot, _) = text.match_indices('·').nth(2)?;
        let reason = third_dot + text[third_dot..].to_ascii_lowercase().find("reason:")?;
        // The stage and the transition come in either order.
        let to = text[..reason].split('·').find_map(|part| {
            let (_, to) = part.rsplit_once('→').or_else(|| part.rsplit_once("->"))?;
            to.split_whitespace().next()?.parse().ok()
        });
        let reason = text[reason + "reason:".len()..].trim().to_owned();
        Some(Self { span: line.span.clone(), text: text.clone(), to, reason })
    }
}

/// A line to be added to a wish's history.
pub struct HistoryEntry<'a> {
    /// When the status changed.
    pub at: &'a jiff::ZonedDateTime,
    /// The stage of the work, or the command, that changed it.
    pub stage: &'a str,
    /// The old status.
    pub from: WishStatus,
    /// The new status.
    pub to: WishStatus,
    /// Why it changed.
    pub reason: &'a str,
}

impl fmt::Display for HistoryEntry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { at, from, to, .. } = self;
        let utc = at.timestamp().strftime("%FT%TZ");
        let local = at.strftime("%H:%M %Z");
        // A separator or an arrow in the stage would be read as the transition.
        let stage = escape_reason(&self.stage.replace(['·', '→', '>'], " "));
        write!(
            f,
            "{utc} / {local} · {stage} · {from} → {to} · reason: {}",
            escape_reason(self.reason)
        )
    }
}

/// Escapes `reason` as Markdown. A placeholder in it is broken up, because it would be reported for
/// ever: history lines are never edited.
pub(super) fn escape_reason(reason: &str) -> String {
    let mut line = escape(reason);
    let starts: Vec<usize> = line.rmatch_indices(PLACEHOLDER).map(|(at, _)| at).collect();
    for at in starts {
        if !line[..at].ends_with('`') {
            line.insert(at + PLACEHOLDER.len() - 1, '\\');
        }
    }
    line
}

const LINE_SHAPE: &str = "write it as `<time> · <stage> · <old> → <new> · reason: <text>`";

/// Reads the status history. Also returns the list item of its last line.
pub(super) fn read_history(fields: &mut Fields<'_>) -> Option<(Vec<HistoryLine>, Span)> {
    let Some(heading) = fields.take_even_if_empty(Label::History) else {
        let help = "add `- #### Status history` with one line below it";
        fields.missing("#### История статусов heading (Status history)", help);
        return None;
    };
    let mut lines = Vec::new();
    for item in entries(&heading) {
        match item.lead().and_then(HistoryLine::parse) {
            Some(line) => {
                if leading_date(&line.text).is_none() || line.text.ends_with("reason:") {
                    fields.advise(
                        line.span.clone(),
                        "has a history line with no date or no reason",
                        LINE_SHAPE,
                    );
                }
                lines.push(line);
            }
            None => {
                let text = shortened(item.lead().map_or("", |lead| &lead.text), 100);
                let message = format!("malformed История статусов line: {text}");
                fields.refuse(item.span.clone(), message, LINE_SHAPE);
            }
        }
        // A line that is indented too far is still part of the history.
        let below = item.walk().skip(2).filter(|block| block.kind == Kind::Paragraph);
        lines.extend(below.filter_map(HistoryLine::parse));
    }
    let last = entries(&heading).last();
    if last.is_none() {
        fields.refuse(
            heading.span.clone(),
            "has no line under История статусов (Status history)",
            LINE_SHAPE,
        );
    }
    Some((lines, last?.span.clone()))
}

/// Reads the current status, with each place where it is written.
pub(super) fn read_status(fields: &mut Fields<'_>) -> Option<(WishStatus, Vec<Span>)> {
    const SHAPE: &str = "write `- #### Current status` with the status in one bullet below it";
    let Some(heading) = fields.take_even_if_empty(Label::Status) else {
        fields.missing("#### Текущий статус heading (Current status)", SHAPE);
        return None;
    };
    if !heading.value.is_empty() {
        let message = "missing Текущий статус value: it must be a bullet below the heading";
        fields.refuse(heading.span.clone(), message, SHAPE);
        return None;
    }
    let mut found: Option<(WishStatus, Vec<Span>)> = None;
    let values: Vec<&Block> = entries(&heading).filter_map(Block::lead).collect();
    let nested = entries(&heading).flat_map(|item| item.walk().skip(2));
    let nested = nested.filter(|block| block.text.parse::<WishStatus>().is_ok());
    for value in values.iter().copied().chain(nested) {
        let span = value.span.clone();
        match (value.text.parse(), &mut found) {
            (Err(help), _) => {
                fields.refuse(
                    span,
                    format!("status not in enum: {}", shortened(&value.text, 60)),
                    help,
                );
            }
            (Ok(status), None) => found = Some((status, vec![span])),
            (Ok(status), Some((first, spans))) if status == *first => {
                fields.advise(span.clone(), "repeats its status", "remove one of the two lines");
                spans.push(span);
            }
            (Ok(status), Some((first, _))) => {
                let message = format!("has two statuses, {first} and {status}");
                fields.refuse(span, message, "keep the one that is true");
            }
        }
    }
    if values.is_empty() {
        fields.refuse(heading.span.clone(), "missing Текущий статус value (Current status)", SHAPE);
    }
    found
}

/// The list items below a heading field and below its repeats, except for a misplaced override.
fn entries<'a>(heading: &Field<'a>) -> impl Iterator<Item = &'a Block> {
    let items = [heading].into_iter().chain(&heading.repeats).flat_map(|field| field.item.items());
    items.filter(|item| !label_of(item).is_some_and(|(label, _)| label.is_override()))
}
