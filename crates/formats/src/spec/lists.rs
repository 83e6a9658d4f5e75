//! Reads a spec's lists of files, non-goals and routes.

use std::collections::HashMap;

use super::evidence::{link_target, split_link};
use super::provenance::key;
use super::sections::Section;
use super::{Route, Spec};
use crate::markdown::{Block, Kind, Markdown, typed_name};
use crate::{Problem, RepoPath, Span, one_line};

/// Fills in the lists of `spec`. Links are relative to `folder`.
pub(super) fn read(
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
            Section::Files if block.is_heading() && spec.files.is_empty() => {
                spec.files_span = block.span.clone();
            }
            Section::Files => {
                let rows = markdown.rows(block).skip(1);
                let rows = (block.kind == Kind::Table).then_some(rows).into_iter().flatten();
                let first_cells = rows.filter_map(|row| row.cells.into_iter().next());
                for span in items().map(|lead| lead.span.clone()).chain(first_cells) {
                    read_file_entry(markdown.source(&span), &span, folder, spec);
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

fn read_file_entry(entry: &str, span: &Span, folder: &RepoPath, spec: &mut Spec) {
    for path in paths_in(entry, folder) {
        match path {
            Ok(path) => {
                spec.file_list.entries.push((key(path.as_str()), span.clone()));
                spec.files.push(path);
            }
            Err(typed) => spec.problems.push(Problem::advice(
                span.clone(),
                format!("`{typed}` is not a path inside the repository, so it lists nothing"),
                "write the path from the repository's root",
            )),
        }
    }
}

/// Reads a line such as `editor: default`. `routed` has the choice made for each stage so far.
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
