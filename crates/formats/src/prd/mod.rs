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
        let frontmatter = Frontmatter::find(text)?;
        let markdown = Markdown::parse(text, frontmatter.body_start)?;
        let head: Head = frontmatter.read()?;
        let words = markdown.walk().map(|block| markdown.words_of(block));
        Ok(Self {
            title: head.title.or_else(|| markdown.title().map(str::to_owned)),
            task: head.task.and_then(|task| task.trim().parse().ok()),
            digest: Digest::of(words.filter(|words| !words.is_empty())).cut(16),
            outline: Outline::read(&markdown, folder),
            problems: markdown.placeholders(),
        })
    }
}
