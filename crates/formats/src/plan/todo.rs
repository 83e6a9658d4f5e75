//! One to-do of a plan, and the list item that it becomes in a PRD.

use crate::markdown::escape_block;
use crate::one_line;
use crate::text::label_key;

/// One step of a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Todo {
    /// The plan's own ID for it.
    pub id: Option<String>,
    /// What to do: plain text, or Markdown if it has a link.
    pub content: String,
    /// Its status, as the plan spells it.
    pub status: String,
    /// The name of the phase that it is in.
    pub phase: Option<String>,
    /// The IDs of the to-dos that must come first.
    pub dependencies: Vec<String>,
}

impl Todo {
    fn is_done(&self) -> bool {
        ["completed", "complete", "done", "finished"].contains(&label_key(&self.status).as_str())
    }

    fn is_cancelled(&self) -> bool {
        ["cancelled", "canceled"].contains(&label_key(&self.status).as_str())
    }

    /// Whether it is neither done nor cancelled. An unknown status counts as open.
    pub fn is_open(&self) -> bool {
        !self.is_done() && !self.is_cancelled()
    }

    /// The to-do as a checkbox item. Its ID, status and dependencies go in a comment.
    pub(super) fn list_item(&self) -> String {
        let words = [&*self.content, self.id.as_deref().unwrap_or_default(), "(no text)"];
        let text = to_markdown(words.iter().find(|text| !text.trim().is_empty()).unwrap_or(&""));
        let text = if self.is_cancelled() { format!("~~{text}~~") } else { text };
        let facts = [
            ("id", self.id.clone().unwrap_or_default()),
            ("status", self.status.clone()),
            ("depends on", self.dependencies.join(", ")),
        ];
        let facts: Vec<String> = (facts.iter().filter(|(_, value)| !value.is_empty()))
            .map(|(name, value)| format!("{name}: {}", one_line(value).replace('>', "&gt;")))
            .collect();
        let note = if facts.is_empty() {
            String::new()
        } else {
            format!(" <!-- {} -->", facts.join("; "))
        };
        format!("- [{}] {text}{note}\n", if self.is_done() { 'x' } else { ' ' })
    }
}

/// One line of a plan's text as Markdown. A line with a link is Markdown already.
pub(super) fn to_markdown(text: &str) -> String {
    if text.contains("](") { one_line(text).replace("<!--", "&lt;!--") } else { escape_block(text) }
}
