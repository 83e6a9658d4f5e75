//! A PRD: free Markdown, from which a spec's contract is derived.

mod code;
mod files;
mod line;
mod node;
mod outline;
mod requirements;
mod statements;
mod story;
mod survey;
mod topic;

use serde::Deserialize;

pub use outline::{Asked, Basis, Outline, Story};

use crate::frontmatter::Frontmatter;
use crate::markdown::Markdown;
use crate::{Digest, Problem, RepoPath, TaskId, Text};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    title: Option<String>,
    task: Option<String>,
}

#[derive(Debug, Default)]
pub struct Prd {
    pub title: Option<String>,
    pub task: Option<TaskId>,
    /// Of what the body says. Layout, frontmatter and ticked boxes leave it as it is.
    pub digest: Digest,
    pub outline: Outline,
    pub problems: Vec<Problem>,
}

impl Prd {
    /// `path` is where the PRD lies; links in it are relative to that.
    pub fn parse(text: &Text, path: &RepoPath) -> Self {
        Self::read(text, &path.parent())
            .unwrap_or_else(|problem| Self { problems: vec![problem], ..Self::default() })
    }

    fn read(text: &Text, folder: &RepoPath) -> Result<Self, Problem> {
        let (head, markdown) = parts(text)?;
        let Gist { digest, problems } = Gist::of(&markdown);
        Ok(Self {
            title: head.title.or_else(|| markdown.title().map(str::to_owned)),
            task: head.task.and_then(|task| task.trim().parse().ok()),
            digest,
            outline: Outline::read(&markdown, folder),
            problems,
        })
    }
}

/// As much of a [`Prd`] as tells whether it is sound and unchanged, at a fraction of the cost.
#[derive(Debug, Default)]
pub struct Gist {
    pub digest: Digest,
    pub problems: Vec<Problem>,
}

impl Gist {
    pub fn parse(text: &Text) -> Self {
        match parts(text) {
            Ok((_, markdown)) => Self::of(&markdown),
            Err(problem) => Self { problems: vec![problem], ..Self::default() },
        }
    }

    fn of(markdown: &Markdown) -> Self {
        let words = markdown.walk().map(|block| markdown.words_of(block));
        let digest = Digest::of(words.filter(|words| !words.is_empty())).cut(16);
        Self { digest, problems: markdown.placeholders() }
    }
}

fn parts(text: &Text) -> Result<(Head, Markdown), Problem> {
    let frontmatter = Frontmatter::find(text)?;
    let markdown = Markdown::parse(text, frontmatter.body_start)?;
    Ok((frontmatter.read()?, markdown))
}
