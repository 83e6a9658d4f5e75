//! The labels of a wish's fields, in Russian and English.

use serde::{Deserialize, Serialize};

use crate::text::label_key;
use crate::{Span, Text};

/// The language of the labels that accord writes in an expectations file. Both are always read.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema,
)]
#[schemars(transform = add_aliases)]
pub enum Labels {
    /// Russian, which every version of Datarim's validator accepts.
    #[default]
    #[serde(rename = "ru", alias = "russian")]
    Russian,
    /// English.
    #[serde(rename = "en", alias = "english")]
    English,
}

/// Adds the long names of the languages to the schema, since schemars ignores serde's aliases.
fn add_aliases(schema: &mut schemars::Schema) {
    if let Some(serde_json::Value::Array(choices)) = schema.get_mut("oneOf") {
        choices.push(serde_json::json!({ "type": "string", "enum": ["russian", "english"] }));
    }
}

/// The labels of one language, as variables for the templates.
#[derive(Serialize)]
pub struct LabelSet {
    title: &'static str,
    section: &'static str,
    wish: &'static str,
    criterion: &'static str,
    link: &'static str,
    history: &'static str,
    status: &'static str,
}

impl Labels {
    /// The labels in this language.
    pub fn texts(self) -> LabelSet {
        match self {
            Self::Russian => LabelSet {
                title: "Ожидания оператора",
                section: "Ожидания",
                wish: "Что хочу проверить",
                criterion: "Как проверить (success criterion)",
                link: "Связанный AC из PRD",
                history: "История статусов",
                status: "Текущий статус",
            },
            Self::English => LabelSet {
                title: "Operator expectations",
                section: "Expectations",
                wish: "What I want to verify",
                criterion: "How to verify (success criterion)",
                link: "Related AC from PRD",
                history: "Status history",
                status: "Current status",
            },
        }
    }

    /// The language of a file, going by the heading of its wishes.
    pub(super) fn of_heading(heading: &str) -> Self {
        if label_key(heading) == "ожидания" { Self::Russian } else { Self::English }
    }
}

/// Whether the heading at `span` starts the section of wishes.
pub(super) fn is_section(heading: &str, text: &Text, span: &Span) -> bool {
    matches!(label_key(heading).as_str(), "ожидания" | "expectations" | "operatorexpectations")
        || text.slice(&text.line_span(span.start)).contains("datarim:expectations")
}

/// A field of a wish, in whichever language it is labelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Id,
    Wish,
    Criterion,
    Link,
    EvidenceType,
    Proof,
    Budget,
    Contains,
    Lacks,
    Mode,
    Artifact,
    Override,
    OverrideBy,
    OverrideClass,
    OverrideArtifact,
    CustomerDerived,
    RequirementId,
    SurfaceClass,
    VisitorVisible,
    DeliveryReceipt,
    History,
    Status,
}

impl Label {
    pub(super) fn parse(label: &str) -> Option<Self> {
        Some(match label_key(label).as_str() {
            "wishid" => Self::Id,
            "чтохочупроверить" | "whatiwanttoverify" | "wish" => Self::Wish,
            "какпроверитьsuccesscriterion"
            | "какпроверить"
            | "howtoverifysuccesscriterion"
            | "howtoverify"
            | "successcriterion" => Self::Criterion,
            "связанныйacизprd" | "relatedacfromprd" | "relatedprdac" | "linkedac" => {
                Self::Link
            }
            "evidencetype" => Self::EvidenceType,
            "proof" | "check" | "test" | "verifiedby" => Self::Proof,
            "budget" => Self::Budget,
            "contains" => Self::Contains,
            "lacks" => Self::Lacks,
            "verificationmode" => Self::Mode,
            "evidenceartifact" => Self::Artifact,
            "override" => Self::Override,
            "overrideby" => Self::OverrideBy,
            "overrideclass" => Self::OverrideClass,
            "overrideartifact" => Self::OverrideArtifact,
            "customerderived" => Self::CustomerDerived,
            "requirementid" => Self::RequirementId,
            "surfaceclass" => Self::SurfaceClass,
            "visitorvisible" => Self::VisitorVisible,
            "deliveryreceipt" => Self::DeliveryReceipt,
            "историястатусов" | "statushistory" => Self::History,
            "текущийстатус" | "currentstatus" => Self::Status,
            _ => return None,
        })
    }

    /// Whether this field occurs only in wishes.
    pub(super) fn marks_a_wish(self) -> bool {
        matches!(self, Self::Id | Self::History | Self::Status)
    }

    /// Whether this field can change the gate's verdict. Prose cannot.
    pub(super) fn is_checked(self) -> bool {
        !matches!(self, Self::Wish | Self::Criterion)
    }

    pub(super) fn is_override(self) -> bool {
        matches!(
            self,
            Self::Override | Self::OverrideBy | Self::OverrideClass | Self::OverrideArtifact
        )
    }
}
