//! The `REVIEW:` comments in a run's worktree: finding them, storing them and closing them.

use std::path::PathBuf;

use accord_engine::{Checks, HandEdit, StepInput, Work};
use accord_formats::review::{Class, markers};
use accord_formats::{RepoPath, one_line, shortened, wording};
use accord_gate::{ReviewItemStatus, Selection};
use accord_project::author::review::{self, Answer, Resolution, ScanScope};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::judge::gate::{self, Range};
use accord_project::{Project, Result};

use crate::worktree::Worktree;

/// How much of the builder's reply is kept as the answer to a question.
const MAX_REPLY: usize = 2000;

/// The files that the run has changed. `None` if there is none, since an empty scope means all.
pub(crate) fn files_to_scan(tree: Worktree<'_>) -> Result<Option<Vec<PathBuf>>> {
    let changed = tree.git.changed_since(&tree.start.base)?;
    let mut paths: Vec<PathBuf> = changed.iter().map(|path| tree.git.path(path)).collect();
    paths.retain(|path| path.symlink_metadata().is_ok_and(|it| it.is_file()));
    Ok((!paths.is_empty()).then_some(paths))
}

/// The run's comments that triage has not seen.
pub(crate) fn untriaged(
    project: &Project,
    tree: Worktree<'_>,
    work: &Work,
) -> Result<Vec<ReviewItemStatus>> {
    let Some(paths) = files_to_scan(tree)? else { return Ok(Vec::new()) };
    let mut items = review::scan(project, &ScanScope { paths: &paths, exclude: &[] })?;
    items.retain(|item| {
        !item.resolved && triaged_class(work, item).is_none() && !is_older_than_run(tree, item)
    });
    Ok(items)
}

/// Stores a review item for each comment in the files that the run has changed.
pub(crate) fn store(project: &Project, tree: Worktree<'_>) -> Result<()> {
    if let Some(paths) = files_to_scan(tree)? {
        review::record_for_triage(project, &ScanScope { paths: &paths, exclude: &[] })?;
    }
    Ok(())
}

/// Adds the comments to `checks`. One that an agent left and that needs a change goes back to the
/// builder. All others are listed for the approver.
pub(crate) fn add_to_checks(
    project: &Project,
    tree: Worktree<'_>,
    input: &StepInput,
    checks: &mut Checks,
) -> Result<()> {
    let new = untriaged(project, tree, &input.work)?;
    let edits = if new.is_empty() { &[][..] } else { &input.hand_edits.commits };
    let by_hand = written_by_hand(tree, edits)?;
    let mut open = stored_items(project, tree)?;
    open.retain(|item| !item.resolved && new.iter().all(|it| it.id != item.id));
    let line = |item: &ReviewItemStatus, aside: &str| {
        format!("{}:{} ({}{aside}): {}", item.path, item.line, item.class, one_line(&item.text))
    };
    for mut item in open {
        item.class = triaged_class(&input.work, &item).unwrap_or(item.class);
        checks.open_items.push(line(&item, ""));
    }
    for item in &new {
        if by_hand.contains(&wording(&item.text)) {
            checks.open_items.push(line(item, ", never submitted, so no agent was asked"));
        } else if item.class.needs_action() {
            let what = line(item, ", a REVIEW comment that an agent left");
            checks.refusals.push(format!("{what}; settle it and remove the comment, or ask"));
        } else {
            checks.open_items.push(line(item, ", left by an agent"));
        }
    }
    Ok(())
}

/// Closes the run's open items, in the name and with the key of the person who approves its code.
pub(crate) fn close_all(
    project: &Project,
    tree: Worktree<'_>,
    work: &Work,
    approval: DecisionOptions<'_>,
) -> Result<()> {
    store(project, tree)?;
    for item in stored_items(project, tree)? {
        let class = triaged_class(work, &item);
        let mut why = format!("Approved with the code of {}. {}", tree.start.run, approval.reason);
        if class == Some(Class::Question) && !work.reply.is_empty() {
            why += &format!(" The builder said: {}", shortened(&one_line(&work.reply), MAX_REPLY));
        }
        let harmless = class.filter(|class| !class.needs_action());
        let resolution = harmless.map_or(Resolution::CloseOnly, Resolution::Classify);
        review::resolve(
            project,
            &[Answer { id: item.id.as_str(), reason: &why }],
            resolution,
            approval.key,
        )?;
    }
    Ok(())
}

fn is_older_than_run(tree: Worktree<'_>, item: &ReviewItemStatus) -> bool {
    let before = tree.git.file_at(&tree.start.base, item.path.as_str()).unwrap_or_default();
    markers(&item.path, before.as_bytes()).iter().any(|marker| marker.id == item.id)
}

fn triaged_class(work: &Work, item: &ReviewItemStatus) -> Option<Class> {
    work.triaged.iter().find(|remark| remark.id == item.id).map(|remark| remark.class)
}

/// The wording of each comment that one of a person's `edits` has added.
fn written_by_hand(tree: Worktree<'_>, edits: &[HandEdit]) -> Result<Vec<String>> {
    let mut written = Vec::new();
    for HandEdit { before, after } in edits {
        for path in tree.git.changed_between(before, after)?.into_iter().map(RepoPath::listed) {
            let comments_at = |commit: &str| -> Vec<String> {
                let text = tree.git.file_at(commit, path.as_str()).unwrap_or_default();
                markers(&path, text.as_bytes()).iter().map(|it| wording(&it.text)).collect()
            };
            let old = comments_at(before);
            written.extend(comments_at(after).into_iter().filter(|text| !old.contains(text)));
        }
    }
    Ok(written)
}

/// The run's review items that the gate knows of.
fn stored_items(project: &Project, tree: Worktree<'_>) -> Result<Vec<ReviewItemStatus>> {
    let range = Range { base: Some(&tree.start.base), head: None };
    let mut items = gate::judge(project, &range, Selection::InScope)?.report.into_data().reviews;
    items.retain(|item| !is_older_than_run(tree, item));
    Ok(items)
}
