//! A plan, whichever tool wrote it, and the Markdown that it becomes in a PRD.

use std::collections::HashSet;

use super::todo::to_markdown;
use super::{ImportPaths, Todo, body, links, paths};
use crate::markdown::escape_block;
use crate::text::label_key;
use crate::{Digest, Text};

/// A plan that another tool wrote.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// Its title, as plain text.
    pub title: Option<String>,
    /// The tool's own short name for it, as used in branch names.
    pub slug: Option<String>,
    /// Its summary, as plain text.
    pub overview: Option<String>,
    /// Its Markdown, with LF line endings.
    pub body: String,
    /// Its to-dos, in order.
    pub todos: Vec<Todo>,
    /// Frontmatter keys that accord has no use for, with their values. They are kept for the
    /// reader.
    pub details: Vec<(String, String)>,
}

impl Plan {
    /// Whether it has no overview, no to-dos and no body.
    pub fn is_empty(&self) -> bool {
        self.overview.is_none() && self.todos.is_empty() && self.body.trim().is_empty()
    }

    /// Whether it has to-dos, and none of them is open.
    pub fn is_finished(&self) -> bool {
        !self.todos.is_empty() && !self.todos.iter().any(Todo::is_open)
    }

    /// A short digest of its content, to tell later whether the plan has changed.
    pub fn digest(&self) -> Digest {
        let head = [&self.title, &self.overview].map(|text| text.clone().unwrap_or_default());
        let todos = self.todos.iter().flat_map(|todo| [todo.phase.clone(), Some(todo.list_item())]);
        Digest::of(head.into_iter().chain([self.body.trim().to_owned()]).chain(todos.flatten()))
            .cut(16)
    }

    /// The plan with absolute paths made relative to the repository or to `~`, so that it reveals
    /// nobody's home folder.
    pub fn without_local_paths(mut self, places: &ImportPaths<'_>) -> Self {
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

    /// The whole plan as the body of a PRD, with links that work from the PRD's folder. `title` is
    /// used if the body has none.
    pub fn markdown(&self, title: &str, places: &ImportPaths<'_>) -> String {
        links::relocate(&self.join_parts(title), places)
    }

    /// Like [`Plan::markdown`], but with links unchanged, so that the result is the same on every
    /// machine.
    pub fn as_typed(&self) -> Text {
        self.join_parts(self.title.as_deref().unwrap_or("Plan")).into()
    }

    fn join_parts(&self, title: &str) -> String {
        let body = body::close_open_blocks(&self.body);
        let (heading, rest) = match body::split_title(&body) {
            Some((heading, rest)) => (heading.to_owned(), rest),
            None => (format!("# {}", escape_block(title)), &*body),
        };
        let overview = self.overview.as_deref().map(to_markdown).unwrap_or_default();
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
        // To-dos with no phase come first. Below a phase's heading they would seem to belong to it.
        todos.sort_by_key(|todo| todo.phase.is_some());
        let groups = todos.chunk_by(|a, b| a.phase == b.phase).map(|group| {
            let phase = group.first().and_then(|todo| todo.phase.as_deref());
            let heading = phase.map(|name| format!("\n### {}\n", escape_block(name)));
            let items: String = group.iter().map(|todo| todo.list_item()).collect();
            format!("{}\n{items}", heading.unwrap_or_default())
        });
        format!("## To-dos\n{}", groups.collect::<String>())
    }
}
