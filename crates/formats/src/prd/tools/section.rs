//! Splits a PRD into sections, each with the headings above it.

use crate::markdown::{Block, Markdown};
use crate::text::label_key;

/// The blocks from one heading to the next.
pub(super) struct Section<'a> {
    /// The headings above it, outermost first, then its own.
    pub(super) path: Vec<&'a Block>,
    pub(super) blocks: &'a [Block],
}

impl<'a> Section<'a> {
    pub(super) fn title(&self) -> &'a str {
        self.path.last().map_or("", |heading| &heading.text)
    }

    /// Its own heading, then those above it.
    pub(super) fn titles(&self) -> impl Iterator<Item = &'a str> + use<'a, '_> {
        self.path.iter().rev().map(|heading| heading.text.as_str())
    }

    /// Whether its heading, or one above it, has one of `words`.
    pub(super) fn is_under(&self, words: &[&str]) -> bool {
        self.titles().any(|title| mentions(title, words))
    }

    /// The imported file that it is part of. In a PRD, each file has the heading `Title (file.md)`.
    pub(super) fn file(&self) -> Option<&'a str> {
        self.path.iter().find_map(|heading| {
            let (_, file) = heading.text.strip_suffix(')')?.rsplit_once(" (")?;
            file.ends_with(".md").then_some(file)
        })
    }
}

/// The sections of a PRD, except those from designs and task lists, which only quote requirements.
pub(super) fn sections(markdown: &Markdown) -> Vec<Section<'_>> {
    let level = |block: &Block| block.heading_level().unwrap_or(0);
    let mut sections = Vec::new();
    let mut path = Vec::<&Block>::new();
    for run in markdown.blocks.chunk_by(|_, next| level(next) == 0) {
        let mut blocks = run;
        if let Some((heading, rest)) = run.split_first().filter(|(first, _)| level(first) > 0) {
            path.retain(|above| level(above) < level(heading));
            path.push(heading);
            blocks = rest;
        }
        sections.push(Section { path: path.clone(), blocks });
    }
    sections.retain(|section| {
        let file = section.file().unwrap_or_default().to_lowercase();
        !matches!(file.as_str(), "design.md" | "plan.md" | "tasks.md")
    });
    sections
}

/// Whether `text` has one of `words`, which are spelled as `label_key` gives them.
pub(super) fn mentions(text: &str, words: &[&str]) -> bool {
    let key = label_key(text);
    words.iter().any(|word| key.contains(word))
}
