//! A task's files other than its expectations, and Datarim's lists of tasks.

use serde::Deserialize;

use crate::frontmatter::Frontmatter;
use crate::keyword::keywords;
use crate::markdown::{Block, Kind, Markdown};
use crate::text::label_key;
use crate::{Digest, Problem, Span, TaskId, Text};

keywords! {
    /// A task's size, which decides the documents that it needs.
    Level {
        /// A quick fix.
        L1 = "L1",
        /// A small enhancement.
        L2 = "L2",
        /// A feature.
        L3 = "L3",
        /// A major feature.
        L4 = "L4",
    }
}

/// Which of a task's three files a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskFile {
    Request,
    Description,
    Expectations,
}

impl TaskFile {
    pub const ALL: [Self; 3] = [Self::Request, Self::Description, Self::Expectations];

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Request => "-init-task.md",
            Self::Description => "-task-description.md",
            Self::Expectations => "-expectations.md",
        }
    }

    pub fn name(self, task: &TaskId) -> String {
        format!("{task}{}", self.suffix())
    }

    /// Splits a file name into what stands for the ID and the kind of file.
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
struct Head {
    title: Option<String>,
    status: Option<String>,
    complexity: Option<String>,
    created: Option<String>,
    started: Option<String>,
    legacy: Option<String>,
}

/// `<ID>-task-description.md`.
#[derive(Debug, Default)]
pub struct Description {
    pub title: Option<String>,
    pub level: Option<Level>,
    pub level_span: Span,
    /// The value of `created`, or else of `started`.
    pub created: Option<String>,
    /// From before expectations files existed.
    pub legacy: bool,
    /// Archived, completed or cancelled.
    pub closed: bool,
    pub problems: Vec<Problem>,
}

impl Description {
    pub fn parse(text: &Text) -> Self {
        Self::read(text)
            .unwrap_or_else(|problem| Self { problems: vec![problem], ..Self::default() })
    }

    fn read(text: &Text) -> Result<Self, Problem> {
        let frontmatter = Frontmatter::find(text)?;
        let mut problems = Markdown::parse(text, frontmatter.body_start)?.placeholders();
        let head: Head = frontmatter.read()?;
        let level_span = frontmatter.line_of("complexity");
        if head.complexity.is_none() {
            let message = "the task has no complexity, so it is not known to need expectations";
            let help = "add `complexity:` with L1, L2, L3 or L4 to the frontmatter";
            problems.push(Problem::advice(level_span.clone(), message, help));
        }
        let level = head.complexity.as_ref().and_then(|written| {
            let first_word = written.split_whitespace().next()?;
            let level = first_word.parse().or_else(|_| format!("L{first_word}").parse());
            let message = format!("`{written}` is not a complexity level");
            level
                .map_err(|help| {
                    problems.push(Problem::malformed(level_span.clone(), message, help))
                })
                .ok()
        });
        let status = head.status.unwrap_or_default().to_lowercase();
        Ok(Self {
            title: head.title,
            level,
            level_span,
            created: head.created.or(head.started),
            legacy: head.legacy.is_some_and(|value| value.eq_ignore_ascii_case("true")),
            closed: matches!(status.as_str(), "archived" | "completed" | "cancelled"),
            problems,
        })
    }
}

/// What is wrong with a document of free prose: a task's request, or a PRD.
pub fn prose_problems(text: &Text) -> Vec<Problem> {
    let read = || {
        let frontmatter = Frontmatter::find(text)?;
        let placeholders = Markdown::parse(text, frontmatter.body_start)?.placeholders();
        frontmatter.read::<serde::de::IgnoredAny>().map(|_| placeholders)
    };
    read().unwrap_or_else(|problem| vec![problem])
}

/// The task that a description's task is a subtask of.
pub fn parent_task(description: &Text) -> Option<TaskId> {
    #[derive(Default, Deserialize)]
    struct Kin {
        parent: Option<String>,
    }
    Frontmatter::find(description).ok()?.read::<Kin>().ok()?.parent?.trim().parse().ok()
}

/// The task that a PRD's frontmatter names.
pub fn task_of_prd(text: &Text) -> Option<TaskId> {
    #[derive(Default, Deserialize)]
    struct PrdHead {
        task: Option<String>,
    }
    Frontmatter::find(text).ok()?.read::<PrdHead>().ok()?.task?.parse().ok()
}

/// The digest of a request's own words, which end where its amendments begin.
pub fn request_digest(text: &Text) -> Option<Digest> {
    let markdown = Markdown::parse(text, Frontmatter::find(text).ok()?.body_start).ok()?;
    let is_heading = |block: &Block| matches!(block.kind, Kind::Heading(_));
    let is_log =
        |block: &Block| is_heading(block) && label_key(&block.text).starts_with("appendlog");
    let brief =
        markdown.walk().take_while(|block| !is_log(block)).filter(|block| !is_heading(block));
    let words: Vec<String> = brief.map(|block| markdown.words_of(block)).collect();
    Some(Digest::of([crate::wording(&words.join(" "))]))
}

/// A task as `backlog.md` or `tasks.md` mentions it.
#[derive(Debug)]
pub struct Listed {
    pub id: TaskId,
    pub cancelled: bool,
}

/// The tasks in an index file. Comments and fenced examples list nothing.
pub fn listed_tasks(text: &Text) -> Vec<Listed> {
    let Ok(markdown) = Markdown::parse(text, text.start()) else { return Vec::new() };
    let blocks = markdown.walk().filter(|block| block.is_prose() || block.kind == Kind::Table);
    let lines = blocks.flat_map(|block| markdown.lines(&block.span));
    let in_line = |(_, line): (Span, &str)| {
        let cancelled =
            line.split(['·', '|']).any(|part| part.trim().eq_ignore_ascii_case("cancelled"));
        TaskId::all_in(line).map(|id| Listed { id, cancelled }).collect::<Vec<_>>()
    };
    lines.flat_map(in_line).collect()
}
