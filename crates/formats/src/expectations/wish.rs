//! One wish of an expectations file.

use std::fmt;

use super::fields::FieldPlace;
use super::{EvidenceType, HistoryLine, WishStatus};
use crate::markdown::PLACEHOLDER;
use crate::spec::Evidence;
use crate::{CriterionId, Span, WishId};

/// The placeholder that `accord new` writes for a wish when it is given none.
pub const BLANK_WISH: &str = "TODO(accord): what you want, in your own words";
/// The placeholder for that wish's success criterion.
pub const BLANK_CRITERION: &str = "TODO(accord): what you would see once it is so";

/// Something that a person wants from a task, with how to verify it and its status.
#[derive(Clone, Debug)]
pub struct Wish {
    /// Its position in the file, counted from 1. The number written in its header is ignored.
    pub number: usize,
    /// Its `wish_id`.
    pub id: WishId,
    /// Where the ID is written.
    pub id_span: Span,
    /// The title in its header.
    pub title: String,
    /// What the person wants to verify.
    pub wish: Option<String>,
    /// How to verify it: the success criterion.
    pub criterion: Option<String>,
    /// The related criteria of the task's spec.
    pub links: Vec<CriterionId>,
    /// How it is shown to be met.
    pub evidence_type: Option<EvidenceType>,
    /// The checks, tests and files that prove it.
    pub proof: Vec<Evidence>,
    /// Where `proof` is written, with its label.
    pub proof_span: Option<Span>,
    /// The limit that a measurement must meet, as typed, such as `< 100 ms`.
    pub budget: Option<String>,
    /// Text that each file of `proof` must have.
    pub contains: Option<String>,
    /// Text that no file of `proof` may have.
    pub lacks: Option<String>,
    /// The `evidence_artifact` of a `reproducible` wish, and where it is written. Schema 3 and
    /// later have it.
    pub artifact: Option<(String, Span)>,
    /// The reason why it may fail, if one is given.
    pub override_: Option<Override>,
    /// Its status history, in the order of the file.
    pub history: Vec<HistoryLine>,
    /// Its current status.
    pub status: WishStatus,
    /// Where the status is written.
    pub status_span: Span,
    pub(super) layout: Layout,
}

/// A note that a wish may fail, as it is written. The gate decides whether it counts.
#[derive(Clone, Debug)]
pub struct Override {
    /// Where the `override` field is written.
    pub span: Span,
    /// Why the wish may fail.
    pub reason: String,
    /// The value of `override_by`, which should be an [`OverrideAuthor`](super::OverrideAuthor).
    pub by: Option<String>,
    /// The value of `override_class`, which should be an [`OverrideClass`](super::OverrideClass).
    pub class: Option<String>,
    /// The value of `override_artifact`: the task that follows up on the wish.
    pub artifact: Option<String>,
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)?;
        let parts = [&self.by, &self.class, &self.artifact];
        parts.into_iter().flatten().try_for_each(|part| write!(f, ", {part}"))
    }
}

/// Where the parts of a wish are, for editing them.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub(super) item: Span,
    pub(super) id_item: Span,
    pub(super) last_history_item: Span,
    pub(super) status_values: Vec<Span>,
    pub(super) fields: Vec<FieldPlace>,
    /// Whether it holds a comment, or text under no known label.
    pub(super) has_notes: bool,
}

impl Wish {
    /// Whether this is the placeholder that `accord new` wrote, with nothing added by a person.
    pub fn is_blank(&self) -> bool {
        let is_stock =
            |text: &String| [PLACEHOLDER, BLANK_WISH, BLANK_CRITERION].contains(&&**text);
        [&self.title].into_iter().chain(&self.wish).chain(&self.criterion).all(is_stock)
            && self.status == WishStatus::Pending
            && self.history.len() == 1
            && self.override_.is_none()
            && !self.layout.has_notes
    }

    /// Whether its title, wish and success criterion are all still placeholders.
    pub fn is_placeholder(&self) -> bool {
        [Some(&self.title), self.wish.as_ref(), self.criterion.as_ref()]
            .iter()
            .all(|text| text.is_none_or(|text| text.starts_with(PLACEHOLDER)))
    }
}
