//! A question that an agent has for a person.

use accord_formats::wording;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something that an agent cannot decide from the documents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Question {
    /// The question itself.
    pub text: String,
    /// How the agent reads the documents, or the answer that it found there.
    pub reading: String,
    /// Possible answers, the most cautious first.
    pub options: Vec<String>,
}

impl Question {
    /// The option that has the text or the number `typed`. Any other number is an answer in
    /// itself, such as `15` to "how many minutes?".
    pub fn option(&self, typed: &str) -> Option<&str> {
        let typed = typed.trim();
        let numbered = || self.options.get(typed.parse::<usize>().ok()?.checked_sub(1)?);
        let named = self.options.iter().find(|option| option.trim() == typed);
        named.or_else(numbered).map(String::as_str)
    }

    /// The answer that a run gives when it cannot ask: the most cautious one.
    pub fn assumption(&self) -> String {
        let offered = self.options.iter().chain([&self.reading]).find(|text| !text.is_empty());
        let fallback = "whatever changes least and is easiest to undo";
        format!("Assumed: {}", offered.map_or(fallback, String::as_str))
    }

    /// The text without what may differ when the same question is asked again.
    pub(crate) fn key(&self) -> String {
        wording(&self.text).trim_end_matches(['?', '？', ' ']).to_owned()
    }
}
