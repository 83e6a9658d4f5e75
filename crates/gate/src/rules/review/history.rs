//! Remarks that a change once had and has lost.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::review::{Class, Item, ItemId, Marker};
use accord_formats::{shortened, wording};
use accord_parallel as parallel;

use super::markers::{is_scanned, new_in_file};
use crate::documents::{CommitChanges, ReadError, read_markers};
use crate::findings::{Code, Finding, Place};
use crate::input::{Change, GateInput};
use crate::records::read_item;

/// A finding for each item that is not as it was first written, on the base or in one of `commits`.
pub(super) fn rewritten_items(
    input: &GateInput<'_>,
    change: &Change<'_>,
    commits: &[CommitChanges<'_>],
) -> Result<Vec<Finding>, ReadError> {
    let on_base = ("the base".to_owned(), change.base, &change.paths);
    let in_commits =
        commits.iter().map(|commit| (commit_name(commit), &*commit.files, &commit.paths));
    let mut first: BTreeMap<ItemId, (String, Item)> = BTreeMap::new();
    for (source, files, paths) in std::iter::once(on_base).chain(in_commits) {
        for id in paths.iter().filter_map(ItemId::of_file) {
            if let (false, Some(Ok(item))) = (first.contains_key(&id), read_item(files, &id)?) {
                first.insert(id, (source.clone(), item));
            }
        }
    }
    let mut findings = Vec::new();
    'items: for (id, (source, item)) in first {
        let verb = match read_item(input.head, &id)? {
            None => "deletes",
            Some(Ok(now)) if now.digest() == item.digest() => continue,
            Some(Ok(now)) => {
                // Two branches recorded one remark, and this one gave way to that which landed.
                for files in &change.landed {
                    if matches!(read_item(*files, &id)?, Some(Ok(landed)) if landed == now) {
                        continue 'items;
                    }
                }
                "edits"
            }
            Some(Err(_)) => "edits",
        };
        findings.push(
            Finding::new(
                Code::ReviewRewritten,
                Place::file(&id.file()),
                format!("the change {verb} the review item {id}: {}", shortened(&item.text, 100)),
                format!(
                    "restore the file from {source}; `accord review resolve {id}` closes or \
                 reclassifies an item"
                ),
            )
            .about_review_item(&id),
        );
    }
    Ok(findings)
}

/// A finding for each marker that one of `commits` added, and that the head has neither as a
/// comment nor on record.
pub(super) fn dropped_markers(
    input: &GateInput<'_>,
    change: &Change<'_>,
    commits: &[CommitChanges<'_>],
) -> Result<Vec<Finding>, ReadError> {
    let written = commits.iter().flat_map(|commit| commit.paths.iter().map(move |it| (commit, it)));
    let written: Vec<_> = written.filter(|(_, path)| is_scanned(input, path)).collect();
    let added =
        parallel::each(&written, |(commit, path)| match read_markers(&*commit.files, path)? {
            none if none.is_empty() => Ok(none),
            found => new_in_file(change, path, found),
        })?;
    let mut seen = BTreeMap::new();
    for (&(commit, path), markers) in written.iter().zip(added) {
        for marker in markers {
            seen.entry(wording(&marker.text)).or_insert((commit, path, marker));
        }
    }
    if seen.is_empty() {
        return Ok(Vec::new());
    }
    // By their words alone, since the file may have been renamed on the way.
    let touched = commits.iter().flat_map(|commit| &commit.paths).chain(&change.paths);
    for path in touched.collect::<BTreeSet<_>>() {
        for marker in [read_markers(input.head, path)?, read_markers(change.base, path)?].concat() {
            let words = wording(&marker.text);
            let blocks = |tag: Option<Class>| tag.map(Class::needs_action);
            let is_softened = seen.get(&words).is_some_and(|(_, _, was): &(_, _, Marker)| {
                (blocks(was.tag), blocks(marker.tag)) == (Some(true), Some(false))
            });
            if !is_softened {
                seen.remove(&words);
            }
        }
        if let Some(id) = ItemId::of_file(path)
            && let Some(Ok(item)) = read_item(input.head, &id)?
        {
            seen.remove(&wording(&item.text));
        }
    }
    let findings = seen.into_values().map(|(commit, path, marker)| {
        Finding::new(
            Code::ReviewDropped,
            Place { line: marker.line, ..Place::file(path) },
            format!(
                "{} added a review marker that was deleted or softened with no record: {}",
                commit_name(commit),
                shortened(&marker.text, 100)
            ),
            "make sure that it was dealt with; `accord review strip` removes markers and keeps a \
             record",
        )
    });
    Ok(findings.collect())
}

fn commit_name(commit: &CommitChanges<'_>) -> String {
    format!("commit {}", commit.commit.get(..10).unwrap_or(&commit.commit))
}
