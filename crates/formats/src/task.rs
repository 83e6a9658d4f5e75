//! A task's request and description files, and Datarim's lists of tasks (`backlog.md` and
//! `tasks.md`). The third file of a task is in [`crate::expectations`].

use serde::Deserialize;

use crate::markdown::{Block, Frontmatter, Kind, Markdown};
use crate::text::{keywords, label_key};
use crate::{Digest, Problem, Span, TaskId, Text};

keywords! {
    /// A task's size, which decides the documents that it needs.
    Level {
        /// A quick fix: only a request and a description.
        L1 = "L1",
        /// A small change, which also needs wishes.
        L2 = "L2",
        /// A feature, which also gets a PRD and a spec.
        L3 = "L3",
        /// A major feature, with the same documents as L3.
        L4 = "L4",
    }
}

/// One of the three files of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskFile {
    /// What the person asked for, word for word.
    Request,
    /// The task's title, level and status.
    Description,
    /// The task's wishes.
    Expectations,
}

impl TaskFile {
    /// All three kinds.
    pub const ALL: [Self; 3] = [Self::Request, Self::Description, Self::Expectations];

    /// What follows the task's ID in the file's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Request => "-init-task.md",
            Self::Description => "-task-description.md",
            Self::Expectations => "-expectations.md",
        }
    }

    /// The name of this file for `task`.
    pub fn name(self, task: &TaskId) -> String {
        format!("{task}{}", self.suffix())
    }

    /// Splits a file name into the task's ID, which is not validated, and the kind of file.
    pub fn classify(file_name: &str) -> Option<(&str, Self)> {
        Self::ALL.into_iter().find_map(|kind| {
            let cut = file_name.len().checked_sub(kind.suffix().len())?;
            let (id, suffix) = file_name.split_at_checked(cut)?;
            suffix.eq_ignore_ascii_case(kind.suffix()).then_some((id, kind))
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DescriptionKeys {
    title: Option<String>,
    status: Option<String>,
    complexity: Option<String>,
    created: Option<String>,
    started: Option<String>,
    legacy: Option<String>,
}

/// The parsed `<ID>-task-description.md`.
#[derive(Debug, Default)]
pub struct Description {
    /// The task's title.
    pub title: Option<String>,
    /// The value of `complexity`. `None` if it is missing or invalid.
    pub level: Option<Level>,
    /// The line of `complexity`, or else the first line.
    pub level_span: Span,
    /// The value of `created`, or else of `started`.
    pub created: Option<String>,
    /// Whether the task is marked `legacy: true`, meaning that it predates expectations files.
    pub legacy: bool,
    /// Whether its status is `archived`, `completed` or `cancelled`.
    pub closed: bool,
    /// What is wrong with the file.
    pub problems: Vec<Problem>,
}

impl Description {
    /// Reads a description. Whatever is wrong with it ends up in `problems`.
    pub fn parse(text: &Text) -> Self {
        Self::read(text)
            .unwrap_or_else(|problem| Self { problems: vec![problem], ..Self::default() })
    }

    fn read(text: &Text) -> Result<Self, Problem> {
        let (frontmatter, markdown) = Markdown::with_frontmatter(text)?;
        let mut problems = markdown.placeholders();
        let keys: DescriptionKeys = frontmatter.read()?;
        let level_span = frontmatter.line_of("complexity");
        if keys.complexity.is_none() {
            let message = "the task has no complexity, so it is not known to need expectations";
            let help = "add `complexity:` with L1, L2, L3 or L4 to the frontmatter";
            problems.push(Problem::advice(level_span.clone(), message, help));
        }
        let level = keys.complexity.as_ref().and_then(|written| {
            let first_word = written.split_whitespace().next()?;
            let level = first_word.parse().or_else(|_| format!("L{first_word}").parse());
            let message = format!("`{written}` is not a complexity level");
            level
                .map_err(|help| {
                    problems.push(Problem::malformed(level_span.clone(), message, help))
                })
                .ok()
        });
        let status = keys.status.unwrap_or_default().to_lowercase();
        Ok(Self {
            title: keys.title,
            level,
            level_span,
            created: keys.created.or(keys.started),
            legacy: keys.legacy.is_some_and(|value| value.eq_ignore_ascii_case("true")),
            closed: matches!(status.as_str(), "archived" | "completed" | "cancelled"),
            problems,
        })
    }
}

/// What is wrong with a document of free prose: a task's request, or a PRD.
pub fn prose_problems(text: &Text) -> Vec<Problem> {
    let read = || {
        let (frontmatter, markdown) = Markdown::with_frontmatter(text)?;
        frontmatter.read::<serde::de::IgnoredAny>().map(|_| markdown.placeholders())
    };
    read().unwrap_or_else(|problem| vec![problem])
}

/// The task named by the `parent` key of a subtask's description.
pub fn parent_task(description: &Text) -> Option<TaskId> {
    #[derive(Default, Deserialize)]
    struct ParentKey {
        parent: Option<String>,
    }
    Frontmatter::find(description).ok()?.read::<ParentKey>().ok()?.parent?.trim().parse().ok()
}

/// The task named by the `task` key of a PRD.
pub fn task_of_prd(text: &Text) -> Option<TaskId> {
    #[derive(Default, Deserialize)]
    struct TaskKey {
        task: Option<String>,
    }
    Frontmatter::find(text).ok()?.read::<TaskKey>().ok()?.task?.parse().ok()
}

/// The digest of a request's original words. Headings and the amendments under "Append-log" are
/// left out.
pub fn request_digest(text: &Text) -> Option<Digest> {
    let (_, markdown) = Markdown::with_frontmatter(text).ok()?;
    let is_log =
        |block: &Block| block.is_heading() && label_key(&block.text).starts_with("appendlog");
    let brief =
        markdown.walk().take_while(|block| !is_log(block)).filter(|block| !block.is_heading());
    let words: Vec<String> = brief.map(|block| markdown.words_of(block)).collect();
    Some(Digest::of([crate::wording(&words.join(" "))]))
}

/// A task as `backlog.md` or `tasks.md` mentions it.
#[derive(Debug)]
pub struct ListedTask {
    /// The task's ID.
    pub id: TaskId,
    /// Whether its line says `cancelled`.
    pub cancelled: bool,
}

/// The tasks in `backlog.md` or `tasks.md`. IDs in comments and code fences are ignored.
pub fn listed_tasks(text: &Text) -> Vec<ListedTask> {
    let Ok(markdown) = Markdown::parse(text, text.start()) else { return Vec::new() };
    let blocks = markdown.walk().filter(|block| block.is_prose() || block.kind == Kind::Table);
    let lines = blocks.flat_map(|block| markdown.lines(&block.span));
    let in_line = |(_, line): (Span, &str)| {
        let cancelled =
            line.split(['·', '|']).any(|part| part.trim().eq_ignore_ascii_case("cancelled"));
        TaskId::all_in(line).map(|id| ListedTask { id, cancelled }).collect::<Vec<_>>()
    };
    lines.flat_map(in_line).collect()
}
