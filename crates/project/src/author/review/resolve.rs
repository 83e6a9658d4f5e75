//! `review resolve`: closes items and removes their comments, or sets their class.

use std::collections::BTreeSet;
use std::path::Path;

use accord_formats::decision::{DecisionKind, Subject};
use accord_formats::review::{self, Class, ClassifiedBy, ItemId};
use accord_formats::{RepoPath, record, wording};
use accord_gate::{
    Code, Content, FindingSubject, ReviewItemStatus, Selection, Snapshot, Trust, recorded_items,
};
use accord_git::Disk;

use super::{
    ScanScope, item_statuses, marked_files, record_all, require_readable, rules, stripped_note,
    unreadable, without_markers,
};
use crate::decisions::decide::{self, DecisionOptions};
use crate::judge::gate;
use crate::workspace::editor::Editor;
use crate::{Error, Project, Result};

/// What is said on one item.
pub struct Answer<'a> {
    /// The start of its ID.
    pub id: &'a str,
    /// What was done, or the answer.
    pub reason: &'a str,
}

/// What is to happen with each item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    /// It is closed, and its comment is removed.
    Close,
    /// It is closed, and the code stays as it is.
    CloseOnly,
    /// It gets this class.
    Classify(Class),
}

/// What `review resolve` did with one item.
pub struct Resolved {
    /// The item as it now is.
    pub item: ReviewItemStatus,
    /// Whether a decision was recorded. If not, the item was like this already.
    pub changed: bool,
    /// Whether its comment is still in the code.
    pub has_comment: bool,
    /// The page that items of the class `rule` are added to.
    pub rules: RepoPath,
}

/// The IDs of the remarks that hold up the work tree's change.
pub fn open_in_change(project: &Project) -> Result<Vec<ItemId>> {
    let report = gate::judge(project, &gate::Range::default(), Selection::InScope)?.report;
    let markers = report.findings.iter().filter_map(|finding| match &finding.subject {
        FindingSubject::ReviewItem(id) if finding.code == Code::ReviewMarker => Some(id),
        _ => None,
    });
    let ids = BTreeSet::from_iter(markers.chain(report.reviews.iter().map(|item| &item.id)));
    Ok(ids.into_iter().cloned().collect())
}

/// Resolves each item of `answers`, or none. Of two answers on one item, the first counts.
pub fn resolve(
    project: &Project,
    answers: &[Answer<'_>],
    resolution: Resolution,
    key: Option<&Path>,
) -> Result<Vec<Resolved>> {
    let class = if let Resolution::Classify(class) = resolution { Some(class) } else { None };
    let editor = project.editor()?;
    let disk = &editor.disk;
    let counts = decide::verifier(project);
    let files = marked_files(project, disk, &editor.settings, &ScanScope::default())?;
    let marked = item_statuses(project, disk, &editor.settings, &files)?;
    let mut items: Vec<(ReviewItemStatus, DecisionOptions<'_>)> = Vec::new();
    for Answer { id, reason } in answers {
        let options = DecisionOptions { reason, key };
        class.map_or_else(|| options.require_reason(), |_| Ok(()))?;
        let id = identify(disk, &marked, id)?;
        let own = marked.iter().find(|item| item.id == id);
        let item = own.cloned().map_or_else(|| read(disk, &counts, &id), Ok)?;
        if item.resolved && class.is_some() {
            let message = format!("{id} is resolved, so its class has no effect");
            return Err(Error::refused(message, "to raise it again, write a new REVIEW comment"));
        }
        items.extend(items.iter().all(|(other, _)| other.id != id).then_some((item, options)));
    }

    let chosen = Vec::from_iter(items.iter().map(|(item, _)| item));
    let Comments { mut files, kept } =
        Comments::remove(project, &editor, &chosen, resolution == Resolution::Close)?;
    let mut changed = Vec::new();
    for (item, options) in &items {
        let removed = !kept.contains(&item.id);
        let is_new = class.map_or(!item.resolved, |class| {
            (item.class, item.classified_by) != (class, ClassifiedBy::Person)
        });
        if is_new {
            let kind = class.map_or(DecisionKind::Resolve { removed }, |class| {
                DecisionKind::Reclassify { class }
            });
            let subject = Subject::Review(item.id.clone());
            let decision =
                decide::create(project, disk, subject, kind, item.item.digest(), *options)?;
            files.push((decision.path(), record::write(&decision).into()));
            changed.push(item);
        } else if item.resolved && removed && files.iter().any(|(path, _)| *path == item.path) {
            files.push(stripped_note(&item.id));
        }
    }
    // Comments with the same text are recorded too. Otherwise one of them would take over an ID
    // once its comment is gone.
    let mut new = marked.clone();
    new.retain(|marker| chosen.iter().any(|item| is_alike(item, marker)));
    for item in new.iter_mut().filter(|marker| chosen.iter().any(|item| item.id == marker.id)) {
        // Its new class decides whether it goes to the rules page.
        item.class = class.unwrap_or(item.class);
    }
    record_all(&editor, new)?;
    rules::append(&editor, if class == Some(Class::Rule) { &changed } else { &[] })?;
    editor.write_together(&files)?;

    let resolved = |item: &&ReviewItemStatus| {
        Ok(Resolved {
            item: read(disk, &counts, &item.id)?,
            changed: changed.iter().any(|it| it.id == item.id),
            has_comment: kept.contains(&item.id),
            rules: editor.settings.review.rules.clone(),
        })
    };
    chosen.iter().map(resolved).collect()
}

fn is_alike(one: &ReviewItemStatus, other: &ReviewItemStatus) -> bool {
    one.path == other.path && wording(&one.text) == wording(&other.text)
}

/// What becomes of the comments of some items.
struct Comments {
    /// The source files without them.
    files: Vec<(RepoPath, Vec<u8>)>,
    /// The items whose comment stays.
    kept: Vec<ItemId>,
}

impl Comments {
    /// The files are read directly, since a search skips ignored and excluded ones.
    fn remove(
        project: &Project,
        editor: &Editor,
        items: &[&ReviewItemStatus],
        removes: bool,
    ) -> Result<Self> {
        let disk = &editor.disk;
        let mut comments = Self { files: Vec::new(), kept: Vec::new() };
        for path in BTreeSet::from_iter(items.iter().map(|item| &item.path)) {
            let Some(Content::Bytes(bytes)) = disk.read(path, u64::MAX)? else { continue };
            let markers = review::markers(path, &bytes);
            let all = item_statuses(
                project,
                disk,
                &editor.settings,
                &vec![(path.clone(), markers.clone())],
            )?;
            // Comments with the same words get their IDs by their order, so they go together.
            let goes = |marker: &ReviewItemStatus| {
                let mut alike = all.iter().filter(|other| is_alike(marker, other));
                removes
                    && items.iter().any(|item| is_alike(item, marker))
                    && alike.all(|it| it.resolved || items.iter().any(|item| item.id == it.id))
            };
            let stays =
                |item: &&&ReviewItemStatus| all.iter().any(|it| is_alike(item, it) && !goes(it));
            comments.kept.extend(items.iter().filter(stays).map(|item| item.id.clone()));
            if all.iter().any(goes) {
                let is_wanted = |index: usize| all.get(index).is_some_and(goes);
                comments.files.push((
                    path.clone(),
                    without_markers(project, disk, path, &markers, &is_wanted)?,
                ));
                let earlier =
                    all.iter().filter(|it| goes(it) && items.iter().all(|item| item.id != it.id));
                comments.files.extend(earlier.map(|item| stripped_note(&item.id)));
            }
        }
        Ok(comments)
    }
}

/// The one item whose ID starts with `typed`.
fn identify(disk: &Disk, marked: &[ReviewItemStatus], typed: &str) -> Result<ItemId> {
    let mut ids = recorded_items(disk)?;
    ids.extend(marked.iter().filter(|item| !item.recorded).map(|item| item.id.clone()));
    ids.retain(|id| id.starts_with(typed));
    match ids.as_slice() {
        [id] => Ok(id.clone()),
        [] => Err(unknown(typed)),
        several => {
            let names: Vec<&str> = several.iter().take(5).map(ItemId::as_str).collect();
            let message = format!("`{typed}` fits several items, such as {}", names.join(", "));
            Err(Error::invalid(message, "type more of the ID"))
        }
    }
}

fn read(disk: &Disk, counts: Trust<'_>, id: &ItemId) -> Result<ReviewItemStatus> {
    let found = ReviewItemStatus::read(disk, counts, id)?.ok_or_else(|| unknown(id.as_str()))?;
    require_readable(found.map_err(|fault| unreadable(id, vec![fault]))?)
}

fn unknown(typed: &str) -> Error {
    Error::not_found(
        format!("no review item or marker has the ID `{typed}`"),
        "`accord review scan` lists markers and `accord status` open items; for an ignored file, \
         run `accord review submit PATH` first",
    )
}
