//! What a run takes for granted where it cannot ask.

use super::{Question, State};

const MARK: &str = "Assumed: ";

impl Question {
    /// The most cautious answer, as a rule.
    pub(crate) fn assumption(&self) -> String {
        let offered = self.options.iter().chain([&self.reading]).find(|text| !text.is_empty());
        let fallback = "whatever changes least and is easiest to undo";
        format!("{MARK}{}", offered.map_or(fallback, String::as_str))
    }
}

impl State {
    /// Each question that the run answered by itself, with its answer.
    pub fn assumptions(&self) -> Vec<String> {
        let is_assumed = |rule: &&String| self.start.settings.autonomous && rule.contains(MARK);
        self.rules.iter().filter(is_assumed).cloned().collect()
    }
}
