//! Reads a whole PRD.

use std::collections::HashSet;

use serde::Deserialize;

use super::Outline;
use super::line::Line;
use crate::markdown::{Kind, Markdown};
use crate::text::label_key;
use crate::{Digest, Problem, RepoPath, TaskId, Text};

#[derive(Default, Deserialize)]
#[serde(default)]
struct FrontmatterKeys {
    title: Option<String>,
    task: Option<String>,
}

/// A parsed PRD.
#[derive(Debug, Default)]
pub struct Prd {
    /// The `title` key, or else the first heading.
    pub title: Option<String>,
    /// The task that it belongs to.
    pub task: Option<TaskId>,
    /// The digest of its body's words. Layout, frontmatter and ticked checkboxes do not affect it.
    pub digest: Digest,
    /// What it asks for.
    pub outline: Outline,
    /// What is wrong with it.
    pub problems: Vec<Problem>,
}

impl Prd {
    /// Reads the PRD at `path`, which relative links start from. Whatever is wrong with it ends up
    /// in `problems`.
    pub fn parse(text: &Text, path: &RepoPath) -> Self {
        Self::read(text, &path.parent())
            .unwrap_or_else(|problem| Self { problems: vec![problem], ..Self::default() })
    }

    fn read(text: &Text, folder: &RepoPath) -> Result<Self, Problem> {
        let (keys, markdown) = parse_parts(text)?;
        let PrdDigest { digest, problems } = PrdDigest::of(&markdown);
        Ok(Self {
            title: keys.title.or_else(|| markdown.title().map(str::to_owned)),
            task: keys.task.and_then(|task| task.trim().parse().ok()),
            digest,
            outline: Outline::read(&markdown, folder),
            problems,
        })
    }
}

/// The digest and problems of a [`Prd`] without its outline, which takes most of the time to read.
#[derive(Debug, Default)]
pub struct PrdDigest {
    /// The same as [`Prd::digest`].
    pub digest: Digest,
    /// The same as [`Prd::problems`].
    pub problems: Vec<Problem>,
}

impl PrdDigest {
    /// Reads only as much of a PRD as these two need.
    pub fn parse(text: &Text) -> Self {
        match parse_parts(text) {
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
        let Ok((_, markdown)) = parse_parts(text) else { return Vec::new() };
        let paragraphs = markdown.walk().filter(|block| block.kind == Kind::Paragraph);
        paragraphs.map(|block| Line::read(markdown.source(&block.span)).text).collect()
    };
    let key = |line: &String| label_key(&without_paths(line));
    let known: HashSet<String> = lines(old).iter().map(key).collect();
    lines(new).into_iter().find(|line| !known.contains(&key(line)))
}

/// `text` with each path reduced to its last part.
pub(crate) fn without_paths(text: &str) -> String {
    let pieces = text.split_inclusive([' ', '`', '(', '"']);
    pieces.filter_map(|piece| piece.rsplit(['/', '\\']).next()).collect()
}

fn parse_parts(text: &Text) -> Result<(FrontmatterKeys, Markdown), Problem> {
    let (frontmatter, markdown) = Markdown::with_frontmatter(text)?;
    Ok((frontmatter.read()?, markdown))
}
