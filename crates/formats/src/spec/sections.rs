//! The sections of a spec, and the position of its lists.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::markdown::{Block, Kind, Markdown};
use crate::text::label_key;
use crate::{Digest, Span};

/// The part of a spec that a block is in, going by the heading above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    Contract,
    Scenarios,
    Files,
    NonGoals,
    Routing,
    Other,
}

impl Section {
    fn of(heading: &str) -> Self {
        let key = label_key(heading);
        let key = key.trim_start_matches(|c: char| c.is_ascii_digit());
        let starts = |names: &[&str]| names.iter().any(|name| key.starts_with(name));
        if starts(&["acceptancecontract"]) {
            Self::Contract
        } else if starts(&["acceptancecriteria", "acceptancescenarios", "scenarios"]) {
            Self::Scenarios
        } else if key == "files" || starts(&["filesexpected", "filesto", "expectedfiles"]) {
            Self::Files
        } else if starts(&["nongoals", "outofscope"]) {
            Self::NonGoals
        } else if starts(&["stagerouting"]) {
            Self::Routing
        } else {
            Self::Other
        }
    }

    /// Whether criteria or their scenarios are expected here.
    pub(super) fn holds_criteria(self) -> bool {
        matches!(self, Self::Contract | Self::Scenarios)
    }
}

/// Each top-level block with the section that it is in. Sub-headings stay in their section.
pub(super) fn assign(markdown: &Markdown) -> Vec<(Section, &Block)> {
    let mut current = (Section::Other, 0);
    let mut placed = Vec::new();
    for block in &markdown.blocks {
        if let Kind::Heading(level) = block.kind {
            let named = Section::of(&block.text);
            if named != Section::Other || level <= current.1 {
                current = (named, level);
            }
        }
        placed.push((current.0, block));
    }
    placed
}

/// One line of a spec's stage routing, such as `editor: default`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Route {
    /// The stage of the work, in lower case.
    pub stage: String,
    /// The back end or model that should take it.
    pub choice: String,
}

/// Where the entries of the file list or of the non-goals are, for editing them.
#[derive(Debug, Default)]
pub(super) struct List {
    /// The key of each entry's text, and its span.
    pub(super) entries: Vec<(Digest, Span)>,
    /// Where the section ends. `None` if the spec has no such section.
    pub(super) end: Option<usize>,
    /// Whether the section's last block is a list item.
    pub(super) ends_in_item: bool,
}

impl List {
    pub(super) fn extend_to(&mut self, block: &Block) {
        self.end = Some(block.span.end);
        self.ends_in_item = block.kind == Kind::Item;
    }

    /// Compares the PRD's `previous` entries with its `current` ones. Returns the spans of the
    /// entries to remove, and the keys of those to add.
    pub(super) fn difference<'a>(
        &self,
        previous: &[Digest],
        current: &'a [Digest],
    ) -> (Vec<Span>, Vec<&'a Digest>) {
        let previous: HashSet<&Digest> = previous.iter().collect();
        let wanted: HashSet<&Digest> = current.iter().collect();
        let listed: HashSet<&Digest> = self.entries.iter().map(|(key, _)| key).collect();
        let gone =
            self.entries.iter().filter(|(key, _)| previous.contains(key) && !wanted.contains(key));
        let new = current.iter().filter(|key| !previous.contains(key) && !listed.contains(key));
        (gone.map(|(_, span)| span.clone()).collect(), new.collect())
    }
}
