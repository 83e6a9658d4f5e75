//! A plan that another tool wrote, and the Markdown that it becomes in a PRD.

mod body;
pub mod bundle;
mod checklist;
pub mod cursor;
pub mod folder;
mod head;
mod links;
mod paths;
mod receipt;
mod terms;

use std::collections::HashSet;

pub use paths::Places;
pub use receipt::{ImportRecord, body_of};
pub use terms::Term;

use crate::markdown::escape_block;
use crate::text::label_key;
use crate::{Digest, Text, one_line};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// Plain text.
    pub title: Option<String>,
    /// What the tool itself calls the plan, as in the names of branches.
    pub slug: Option<String>,
    /// Plain text.
    pub overview: Option<String>,
    /// Markdown with LF line ends.
    pub body: String,
    pub todos: Vec<Todo>,
    /// Keys that accord has no use for, kept for the reader.
    pub details: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Todo {
    pub id: Option<String>,
    /// Plain text, or Markdown if it has a link.
    pub content: String,
    /// As the plan spells it.
    pub status: String,
    pub phase: Option<String>,
    pub dependencies: Vec<String>,
}

impl Todo {
    fn is_done(&self) -> bool {
        ["completed", "complete", "done", "finished"].contains(&label_key(&self.status).as_str())
    }

    fn is_cancelled(&self) -> bool {
        ["cancelled", "canceled"].contains(&label_key(&self.status).as_str())
    }

    /// A status that accord does not know counts as open.
    pub fn is_open(&self) -> bool {
        !self.is_done() && !self.is_cancelled()
    }

    fn item(&self) -> String {
        let words = [&*self.content, self.id.as_deref().unwrap_or_default(), "(no text)"];
        let text = prose(words.iter().find(|text| !text.trim().is_empty()).unwrap_or(&""));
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

/// A line of the plan's own text as Markdown.
fn prose(text: &str) -> String {
    if text.contains("](") { one_line(text).replace("<!--", "&lt;!--") } else { escape_block(text) }
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.overview.is_none() && self.todos.is_empty() && self.body.trim().is_empty()
    }

    /// Whether it has to-dos, and none of them is open.
    pub fn is_finished(&self) -> bool {
        !self.todos.is_empty() && !self.todos.iter().any(Todo::is_open)
    }

    pub fn digest(&self) -> Digest {
        let head = [&self.title, &self.overview].map(|text| text.clone().unwrap_or_default());
        let todos = self.todos.iter().flat_map(|todo| [todo.phase.clone(), Some(todo.item())]);
        Digest::of(head.into_iter().chain([self.body.trim().to_owned()]).chain(todos.flatten()))
            .cut(16)
    }

    /// The plan with paths relative to the repository, and no home folder in any text.
    pub fn without_local_paths(mut self, places: &Places<'_>) -> Self {
        let roots = paths::Roots::new(places, &self.body);
        let todos = self.todos.iter_mut().flat_map(|todo| {
            let names = todo.id.iter_mut().chain(&mut todo.phase).chain(&mut todo.dependencies);
            names.chain([&mut todo.content, &mut todo.status])
        });
        let details = self.details.iter_mut().flat_map(|(key, value)| [key, value]);
        let head = self.title.iter_mut().chain(&mut self.overview);
        for text in head.chain([&mut self.body]).chain(todos).chain(details) {
            *text = roots.relative(text);
        }
        self
    }

    /// All of the plan below one title, with links that work from the PRD's folder.
    pub fn markdown(&self, title: &str, places: &Places<'_>) -> String {
        links::moved(&self.joined(title), places)
    }

    /// As [`Plan::markdown`], with links as they were typed, so that it is the same on any machine.
    pub fn as_typed(&self) -> Text {
        self.joined(self.title.as_deref().unwrap_or("Plan")).into()
    }

    fn joined(&self, title: &str) -> String {
        let body = body::closed(&self.body);
        let (heading, rest) = match body::split_title(&body) {
            Some((heading, rest)) => (heading.to_owned(), rest),
            None => (format!("# {}", escape_block(title)), &*body),
        };
        let overview = self.overview.as_deref().map(prose).unwrap_or_default();
        let parts = [&heading, &overview, rest, &self.todo_section(&body)];
        let parts: Vec<&str> = (parts.iter().map(|part| part.trim_start_matches('\n').trim_end()))
            .filter(|part| !part.is_empty())
            .collect();
        parts.join("\n\n") + "\n"
    }

    /// The to-dos that the body does not list itself.
    fn todo_section(&self, body: &str) -> String {
        let listed: HashSet<String> =
            body::todos(body).iter().map(|todo| label_key(&todo.content)).collect();
        let mut todos: Vec<&Todo> =
            self.todos.iter().filter(|todo| !listed.contains(&label_key(&todo.content))).collect();
        if todos.is_empty() {
            return String::new();
        }
        // Below a phase's heading, one with no phase would seem to belong to it.
        todos.sort_by_key(|todo| todo.phase.is_some());
        let groups = todos.chunk_by(|a, b| a.phase == b.phase).map(|group| {
            let phase = group.first().and_then(|todo| todo.phase.as_deref());
            let heading = phase.map(|name| format!("\n### {}\n", escape_block(name)));
            let items: String = group.iter().map(|todo| todo.item()).collect();
            format!("{}\n{items}", heading.unwrap_or_default())
        });
        format!("## To-dos\n{}", groups.collect::<String>())
    }
}
