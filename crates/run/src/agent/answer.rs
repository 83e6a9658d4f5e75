//! The JSON object that an agent ends its reply with.

use accord_engine::Question;
use serde_json::Value;

use super::json::dollars;

/// A reviewer's verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Approved,
    RequestChanges,
}

/// An agent's reply. Each field is read by itself, so that one of the wrong type hides no other.
#[derive(Debug, Default)]
pub struct Answer {
    /// What the agent said before the object.
    pub(crate) prose: String,
    pub(crate) verdict: Option<Verdict>,
    pub(crate) reason: String,
    pub(crate) question: Option<Question>,
    pub(crate) cost_usd: Option<f64>,
    pub(crate) tokens: Option<u64>,
    pub(crate) read_web: bool,
    /// The whole object, for the fields that only one role has.
    pub object: Value,
}

impl Answer {
    /// Reads a reply. The object must be the last thing in it: one that is only quoted is no
    /// answer.
    pub fn in_text(text: &str) -> Self {
        let text = text.trim();
        let body = text.trim_end_matches('`').trim_end();
        let line_starts = body.rmatch_indices('\n').map(|(at, _)| at + 1).chain([0]);
        let from = |at: usize| body[at..].trim_start_matches([' ', '\t', '`', '\u{feff}']);
        let mut candidates = line_starts.filter(|at| from(*at).starts_with('{')).take(50);
        let Some((at, object)) =
            candidates.find_map(|at| Some((at, serde_json::from_str::<Value>(from(at)).ok()?)))
        else {
            return Self { prose: text.to_owned(), ..Self::default() };
        };
        let verdict = match object["verdict"]
            .as_str()
            .map(|word| word.trim().to_ascii_uppercase())
            .as_deref()
        {
            Some("APPROVED") => Some(Verdict::Approved),
            Some("REQUEST_CHANGES") => Some(Verdict::RequestChanges),
            _ => None,
        };
        Self {
            prose: body[..at].trim_end().trim_end_matches("```json").trim_end().to_owned(),
            verdict,
            reason: object["reason"].as_str().unwrap_or_default().to_owned(),
            question: question(&object["question"]),
            cost_usd: dollars(&object["cost_usd"]),
            tokens: object["tokens"].as_u64(),
            read_web: object["read_web"] == true,
            object,
        }
    }

    /// What the agent said in words, shortened.
    pub fn words(&self) -> String {
        accord_prove::tail(&[self.prose.as_str(), &self.reason].join("\n"))
    }

    /// The questions that a document leaves open.
    pub fn open_questions(&self) -> Vec<Question> {
        self.object["open_questions"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(question)
            .collect()
    }
}

/// Reads a question, which is a string, or an object with `text`, `reading` and `options`.
fn question(value: &Value) -> Option<Question> {
    let text = value
        .as_str()
        .or(value["text"].as_str())
        .or(value["question"].as_str())
        .filter(|text| !text.trim().is_empty())?;
    let options = value["options"].as_array().into_iter().flatten().filter_map(Value::as_str);
    Some(Question {
        text: text.to_owned(),
        reading: value["reading"].as_str().unwrap_or_default().to_owned(),
        options: options.map(str::to_owned).collect(),
    })
}
