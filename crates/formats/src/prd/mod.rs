//! A PRD: free Markdown, from which a spec's contract is derived.

mod code;
mod files;
mod left_out;
mod line;
mod node;
mod outline;
mod requirements;
mod statements;
mod story;
mod survey;
mod topic;

use std::collections::HashSet;

use serde::Deserialize;

pub use left_out::{LeftOut, Taken};
pub use outline::{Basis, Outline, Requirement, Story};
pub(crate) use requirements::{has_delta_heading, has_requirement_heading};

use crate::frontmatter::Frontmatter;
use crate::markdown::{Kind, Markdown};
use crate::text::label_key;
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
        let PrdDigest { digest, problems } = PrdDigest::of(&markdown);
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
pub struct PrdDigest {
    pub digest: Digest,
    pub problems: Vec<Problem>,
}

impl PrdDigest {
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

/// The first paragraph or list item of `new` whose words `old` does not have.
pub fn first_addition(old: &Text, new: &Text) -> Option<String> {
    let lines = |text: &Text| -> Vec<String> {
        let Ok((_, markdown)) = parts(text) else { return Vec::new() };
        let paragraphs = markdown.walk().filter(|block| block.kind == Kind::Paragraph);
        paragraphs.map(|block| line::Line::read(markdown.source(&block.span)).text).collect()
    };
    let key = |line: &String| label_key(&without_paths(line));
    let known: HashSet<String> = lines(old).iter().map(key).collect();
    lines(new).into_iter().find(|line| !known.contains(&key(line)))
}

/// `text` with each path cut down to its last part.
pub(crate) fn without_paths(text: &str) -> String {
    let pieces = text.split_inclusive([' ', '`', '(', '"']);
    pieces.filter_map(|piece| piece.rsplit(['/', '\\']).next()).collect()
}

fn parts(text: &Text) -> Result<(Head, Markdown), Problem> {
    let frontmatter = Frontmatter::find(text)?;
    let markdown = Markdown::parse(text, frontmatter.body_start)?;
    Ok((frontmatter.read()?, markdown))
}
