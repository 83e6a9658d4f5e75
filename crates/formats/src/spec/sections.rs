//! A spec's headings, and the plain lists below them.

use schemars::JsonSchema;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Spec;
use super::evidence::{link_target, split_link};
use super::provenance::key;
use crate::markdown::{Block, Kind, Markdown, split_row, typed_name};
use crate::text::{label_key, one_line};
use crate::{Digest, Problem, RepoPath, Span};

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

/// Who or what takes a stage of the work, such as `editor: default`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Route {
    pub stage: String,
    pub choice: String,
}

/// Where the entries of the files or the non-goals stand.
#[derive(Debug, Default)]
pub(super) struct List {
    entries: Vec<(Digest, Span)>,
    /// `None` if the spec has no such section.
    pub(super) end: Option<usize>,
    pub(super) ends_in_item: bool,
}

impl List {
    fn extend_to(&mut self, block: &Block) {
        self.end = Some(block.span.end);
        self.ends_in_item = block.kind == Kind::Item;
    }

    /// The entries that were `taken` from the PRD and have left it, and those that are new in it.
    pub(super) fn difference<'a>(
        &self,
        taken: &[Digest],
        asked: &'a [Digest],
    ) -> (Vec<Span>, Vec<&'a Digest>) {
        let (taken, wanted): (HashSet<_>, HashSet<_>) =
            (taken.iter().collect(), asked.iter().collect());
        let listed: HashSet<&Digest> = self.entries.iter().map(|(key, _)| key).collect();
        let gone =
            self.entries.iter().filter(|(key, _)| taken.contains(key) && !wanted.contains(key));
        let new = asked.iter().filter(|key| !taken.contains(key) && !listed.contains(key));
        (gone.map(|(_, span)| span.clone()).collect(), new.collect())
    }
}

pub(super) fn read_lists(
    markdown: &Markdown,
    blocks: &[(Section, &Block)],
    folder: &RepoPath,
    spec: &mut Spec,
) {
    let mut routed = HashMap::new();
    for (section, block) in blocks {
        let items =
            || block.walk().filter(|inner| inner.kind == Kind::Item).filter_map(Block::lead);
        match section {
            Section::Files => spec.file_list.extend_to(block),
            Section::NonGoals => spec.non_goal_list.extend_to(block),
            _ => {}
        }
        match section {
            Section::Files if matches!(block.kind, Kind::Heading(_)) && spec.files.is_empty() => {
                spec.files_span = block.span.clone();
            }
            Section::Files => {
                let rows =
                    markdown.lines(&block.span).skip(2).filter(|_| block.kind == Kind::Table);
                let first_cells =
                    rows.filter_map(|(span, line)| split_row(span, line).cells.into_iter().next());
                for span in items().map(|lead| lead.span.clone()).chain(first_cells) {
                    for entry in paths_in(markdown.source(&span), folder) {
                        match entry {
                            Ok(path) => {
                                spec.file_list.entries.push((key(path.as_str()), span.clone()));
                                spec.files.push(path);
                            }
                            Err(typed) => spec.problems.push(Problem::advice(
                                span.clone(),
                                format!(
                                    "`{typed}` is not a path inside the repository, so it lists \
                                     nothing"
                                ),
                                "write the path from the repository's root",
                            )),
                        }
                    }
                }
            }
            Section::NonGoals => {
                let paragraphs = block.walk().filter(|inner| inner.kind == Kind::Paragraph);
                for paragraph in paragraphs {
                    spec.non_goal_list.entries.push((key(&paragraph.text), paragraph.span.clone()));
                    spec.non_goals.push(paragraph.text.clone());
                }
            }
            Section::Routing => items().for_each(|item| read_route(item, &mut routed, spec)),
            _ => {}
        }
    }
}

/// `routed` has the choice made for each stage so far.
fn read_route(item: &Block, routed: &mut HashMap<String, String>, spec: &mut Spec) {
    let Some((stage, choice)) = item.text.split_once(':') else {
        let message = "this line of the stage routing names no stage, so it has no effect";
        let help = "write it as `- editor: default`";
        return spec.problems.push(Problem::advice(item.span.clone(), message, help));
    };
    let stage = stage.trim().trim_matches('`').to_lowercase();
    let route = Route { stage, choice: choice.trim().to_owned() };
    match routed.get(&route.stage) {
        Some(earlier) if *earlier != route.choice => spec.problems.push(Problem::advice(
            item.span.clone(),
            format!("the stage `{}` is routed twice; the first line holds", route.stage),
            "keep one line for each stage",
        )),
        Some(_) => {}
        None => {
            routed.insert(route.stage.clone(), route.choice.clone());
            spec.routing.push(route);
        }
    }
}

/// The paths that an entry names: its links or code spans, or else its leading words.
/// An `Err` holds a path that leads outside the repository.
fn paths_in(entry: &str, folder: &RepoPath) -> Vec<Result<RepoPath, String>> {
    let entry = one_line(entry);
    let entry =
        ["[ ] ", "[x] ", "[X] "].iter().find_map(|tick| entry.strip_prefix(tick)).unwrap_or(&entry);
    if let Some((_, target, _)) = split_link(entry) {
        return vec![link_target(target, folder).ok_or_else(|| target.to_owned())];
    }
    let is_path = |word: &&str| word.trim_end_matches('.').contains(['/', '.', '*', '\\']);
    let code: Vec<&str> = entry.split('`').skip(1).step_by(2).collect();
    let words = entry.split(' ').map(|word| word.trim_end_matches([',', ';', ':']));
    let words = words
        .map(|word| word.strip_prefix("**").and_then(|w| w.strip_suffix("**")).unwrap_or(word));
    let mut named: Vec<&str> = if code.is_empty() {
        words.clone().take_while(is_path).collect()
    } else {
        code.iter().copied().filter(is_path).collect()
    };
    if named.is_empty() {
        // `New: src/a.rs`, or a file with no extension such as `Makefile`.
        let bare = code.first().copied().or_else(|| words.clone().next());
        let prose = |word: &&str| {
            word.ends_with('.') || ["none", "n/a", "tbd"].contains(&&*word.to_lowercase())
        };
        named.extend(words.clone().find(is_path).or(bare).filter(|word| !prose(word)));
    }
    let resolve = |typed: &str| RepoPath::parse(&typed_name(typed)).ok_or_else(|| typed.to_owned());
    named
        .into_iter()
        .map(resolve)
        .filter(|path| !path.as_ref().is_ok_and(RepoPath::is_root))
        .collect()
}
