//! The remarks that a change has dealt with, for the reviewer who made them.

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_formats::decision::{Decision, FOLDER, Subject};
use accord_formats::review::ItemId;

use crate::documents::ReadError;
use crate::input::GateInput;
use crate::records::{ReviewItemStatus, read_record};

/// The items that the change adds or decides on and that are not open, each with its answer.
pub(super) fn settled_items(input: &GateInput<'_>) -> Result<Vec<ReviewItemStatus>, ReadError> {
    let Some(change) = input.unlanded_change() else { return Ok(Vec::new()) };
    let decisions = RepoPath::listed(FOLDER).join("reviews");
    let mut ids: BTreeSet<ItemId> = change.paths.iter().filter_map(ItemId::of_file).collect();
    for path in change.paths.iter().filter(|path| path.is_within(&decisions)) {
        if let Some(Ok(Decision { subject: Subject::Review(id), .. })) =
            read_record(input.head, path)?
        {
            ids.insert(id);
        }
    }
    let mut items = Vec::new();
    for id in &ids {
        let item = ReviewItemStatus::read(input.head, &|path, it| input.is_trusted(path, it), id)?;
        items.extend(item.and_then(Result::ok).filter(|item| !item.is_open()));
    }
    if items.iter().any(|item| item.resolved) {
        let commits = change.history.commits_touching(&[&decisions])?;
        for answer in items.iter_mut().filter_map(|item| item.answer.as_mut()) {
            let first = commits.iter().find(|commit| commit.paths.contains(&answer.path));
            answer.commit = first.map(|commit| commit.commit.clone());
        }
    }
    items.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(items)
}
