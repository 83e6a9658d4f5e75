//! Reads the fields of a wish that schema versions 2, 3 and 4 add.

use super::EvidenceType;
use super::fields::Fields;
use super::labels::Label;
use crate::markdown::Markdown;
use crate::text::spells;
use crate::{Span, WishId};

/// Reads `evidence_type`, which is required from schema 2 on.
pub(super) fn read_evidence_type(
    fields: &mut Fields<'_>,
    schema: Option<u8>,
) -> Option<EvidenceType> {
    let required = schema.is_some_and(|version| version >= 2);
    let Some(field) = fields.take(Label::EvidenceType) else {
        if required {
            let help = format!("add `- evidence_type:` with one of: {}", EvidenceType::allowed());
            fields.missing("evidence_type (required from schema_version 2 on)", help);
        }
        return None;
    };
    let parsed = field.word().parse::<EvidenceType>();
    if let (Err(help), true) = (&parsed, required) {
        fields.refuse(
            field.span.clone(),
            format!("evidence_type not in enum: {}", field.value),
            help.as_str(),
        );
    }
    parsed.ok()
}

/// Reads `verification_mode` and returns the `evidence_artifact` of a reproducible wish (schema 3).
/// If the mode is missing, adding one is suggested at `suggest_at`.
pub(super) fn read_artifact(
    fields: &mut Fields<'_>,
    id: &WishId,
    suggest_at: Option<&Span>,
    markdown: &Markdown,
) -> Option<(String, Span)> {
    const ADD_ARTIFACT: &str =
        "add `- evidence_artifact:` with a path, a test name or a CI job name";
    let Some(mode) = fields.take(Label::Mode) else {
        let message = format!("verification-mode-suggested-reproducible: {id}");
        let help =
            "its criterion is about a live system; consider `verification_mode: reproducible`";
        fields.advise(suggest_at?.clone(), message, help);
        return None;
    };
    if !spells(mode.word(), "reproducible") {
        if !spells(mode.word(), "one-off") {
            let message = format!("verification_mode not in enum: {}", mode.value);
            fields.refuse(mode.span, message, "use one of: one-off, reproducible");
        }
        return None;
    }
    let artifact = fields.take(Label::Artifact);
    if artifact.is_none() {
        let message =
            format!("verification-not-wired: {id} (reproducible requires evidence_artifact)");
        fields.refuse(mode.span, message, ADD_ARTIFACT);
    }
    artifact.map(|field| (field.literal(markdown).trim_matches('`').to_owned(), field.span))
}

/// Whether a success criterion seems to be about a deployed system. The words are those of
/// Datarim's validator.
pub(super) fn is_about_live_system(criterion: &str) -> bool {
    const PHRASES: [&str; 7] =
        ["redirect", "production", "status", "статус", "перед тем как", "/app/", "deploy"];
    let lower = criterion.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric());
    words.any(|word| matches!(word, "http" | "curl" | "prod"))
        || lower.contains("https://")
        || PHRASES.iter().any(|phrase| lower.contains(phrase))
}

/// Checks that a wish which comes from a customer names its requirement and its receipt (schema 4).
pub(super) fn check_customer_fields(fields: &mut Fields<'_>, task: &str) {
    let Some(derived) = fields.take(Label::CustomerDerived) else {
        return fields.missing(
            "customer_derived (required in schema_version 4)",
            "add `- customer_derived: false`, or `true`",
        );
    };
    let required = spells(derived.word(), "true");
    if !required && !spells(derived.word(), "false") {
        let message = format!("customer_derived not in enum: {}", derived.value);
        return fields.refuse(derived.span, message, "use one of: true, false");
    }
    let mut check = |label, name: &str, shape: &str, valid: &dyn Fn(&str) -> bool| {
        let field = fields.take(label);
        match (&field, required) {
            (None, true) => {
                fields.missing(name, format!("a customer_derived wish needs `{name}: {shape}`"))
            }
            (Some(field), false) => {
                fields.refuse(
                    field.span.clone(),
                    format!("has {name} but is not customer_derived"),
                    "remove the line",
                );
            }
            (Some(field), true) if !valid(field.word()) => {
                fields.refuse(
                    field.span.clone(),
                    format!("has an invalid {name}: {}", field.value),
                    format!("write `{shape}`"),
                );
            }
            _ => {}
        }
        field.map(|field| field.word().to_owned()).unwrap_or_default()
    };
    check(Label::RequirementId, "requirement_id", "req-0001", &|id| {
        let digits = id.to_ascii_lowercase().strip_prefix("req-").map(str::to_owned);
        digits.is_some_and(|digits| digits.len() == 4 && digits.bytes().all(|b| b.is_ascii_digit()))
    });
    let surface =
        check(Label::SurfaceClass, "surface_class", "VISITOR_VISIBLE` or `ENABLING", &|class| {
            spells(class, "VISITOR_VISIBLE") || spells(class, "ENABLING")
        });
    let visible = spells(&surface, "VISITOR_VISIBLE").to_string();
    check(Label::VisitorVisible, "visitor_visible", &visible, &|value| spells(value, &visible));
    let receipt = format!("datarim/receipts/{task}-customer-delivery.yaml");
    check(Label::DeliveryReceipt, "delivery_receipt", &receipt, &|path| path == receipt);
}
