//! The fields that say how a wish is proven: `proof`, `budget`, `contains` and `lacks`.

use super::budget::Budget;
use super::fields::{Field, Fields};
use super::labels::Label;
use super::{EvidenceType, Wish};
use crate::RepoPath;
use crate::markdown::{Markdown, code_span_content};
use crate::spec::{Evidence, parse_evidence};
use crate::text::label_key;

impl Wish {
    /// Whether its `proof` has a check or a test.
    pub fn names_something_to_run(&self) -> bool {
        self.to_run().next().is_some()
    }

    /// The checks and tests in its `proof`.
    pub(crate) fn to_run(&self) -> impl Iterator<Item = &Evidence> {
        self.proof.iter().filter(|item| {
            matches!(
                item,
                Evidence::Check(_) | Evidence::Test { .. } | Evidence::Name(_) | Evidence::Case(_)
            )
        })
    }

    /// Whether the files in its `proof` are themselves the evidence. For other wishes a file is
    /// only a reference.
    pub fn is_about_files(&self) -> bool {
        self.evidence_type == Some(EvidenceType::Static) || self.checks_text()
    }

    /// Whether it has `contains` or `lacks`.
    pub fn checks_text(&self) -> bool {
        self.contains.is_some() || self.lacks.is_some()
    }

    /// Whether its own `proof` can decide it, without the criteria that it links to.
    pub fn has_own_proof(&self) -> bool {
        self.names_something_to_run() || (self.is_about_files() && !self.proof.is_empty())
    }

    /// Its `budget`, or else the limit in a measurement's success criterion. The error says why the
    /// limit is unclear.
    pub fn stated_budget(&self) -> Option<Result<Budget, String>> {
        match &self.budget {
            Some(field) => Some(Budget::parse(field)),
            None if self.is_measurement() => Budget::find_in(self.criterion.as_deref()?),
            None => None,
        }
    }

    /// Whether it has a budget or the evidence type `measurement`.
    pub fn is_measurement(&self) -> bool {
        self.budget.is_some() || self.evidence_type == Some(EvidenceType::Measurement)
    }
}

/// Reads the `proof` field. Under the label `check`, a bare name is a check's.
pub(super) fn read_proof(field: &Field<'_>, markdown: &Markdown) -> Vec<Evidence> {
    let label = markdown.source(&field.span).split(':').next().map(label_key);
    let typed = field.typed(markdown);
    let unquoted =
        ['"', '\''].into_iter().find_map(|mark| typed.strip_prefix(mark)?.strip_suffix(mark));
    let list = parse_evidence(unquoted.unwrap_or(&typed), &RepoPath::default());
    let read = |item| match item {
        Evidence::Name(name) if label.as_deref() == Some("check") => Evidence::Check(name),
        other => other,
    };
    list.into_iter().map(read).collect()
}

/// The text of `contains` or `lacks`. In backticks it is taken exactly as typed.
pub(super) fn read_text(
    fields: &mut Fields<'_>,
    label: Label,
    markdown: &Markdown,
) -> Option<String> {
    let field = fields.take_even_if_empty(label)?;
    let text = code_span_content(&field.typed(markdown))
        .map_or_else(|| field.literal(markdown), str::to_owned);
    Some(text).filter(|text| !text.is_empty())
}
