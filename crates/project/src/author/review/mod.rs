//! `review`: finds `REVIEW` comments in the code, records them as items, closes those, and removes
//! the comments.

mod rules;

use accord_formats::config::Config;
use accord_formats::decision::{DecisionKind, Subject};
use accord_formats::expectations::MIN_REASON_CHARS;
use accord_formats::review::{self, Class, ClassifiedBy, ItemId, Marker, Stripped};
use accord_formats::{Globs, RepoPath, record, wording};
use accord_gate::{Content, Finding, ReadError, ReviewItemStatus, Snapshot, Trust, recorded_items};
use accord_git::{Disk, Files, Search};

use crate::decisions::decide;
use crate::decisions::decide::DecisionOptions;
use crate::judge::gate;
use crate::workspace::editor::Editor;
use crate::{Error, Project, Result};

/// Which files to search for markers.
#[derive(Default)]
pub struct ScanScope<'a> {
    /// Files or folders, as typed. With none, the whole work tree.
    pub paths: &'a [std::path::PathBuf],
    /// Patterns to leave out, besides those of `review.exclude`.
    pub exclude: &'a [String],
}

/// The markers that `review submit` or `review strip` recorded.
pub struct Submitted {
    /// Every marker that was found.
    pub items: Vec<ReviewItemStatus>,
    /// Those that were not on record before.
    pub recorded: Vec<ItemId>,
    /// The page that items of the class `rule` are added to.
    pub rules: RepoPath,
}

/// What `review resolve` did.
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

/// The markers in `scope`, each with the status of its item. Nothing is written.
pub fn scan(project: &Project, scope: &ScanScope<'_>) -> Result<Vec<ReviewItemStatus>> {
    let (disk, settings, _) = project.on_disk()?;
    let files = marked_files(project, &disk, &settings, scope)?;
    item_statuses(project, &disk, &settings, &files)
}

/// Records each marker in `scope` as an item.
pub fn submit(project: &Project, scope: &ScanScope<'_>) -> Result<Submitted> {
    let editor = project.editor()?;
    let files = marked_files(project, &editor.disk, &editor.settings, scope)?;
    record_all(&editor, item_statuses(project, &editor.disk, &editor.settings, &files)?)
}

/// Records each marker in `scope`, and only then removes the comments.
pub fn strip(project: &Project, scope: &ScanScope<'_>) -> Result<Submitted> {
    let editor = project.editor()?;
    let files = marked_files(project, &editor.disk, &editor.settings, scope)?;
    let done =
        record_all(&editor, item_statuses(project, &editor.disk, &editor.settings, &files)?)?;
    for (path, recorded) in &files {
        let stripped = match editor.disk.read(path, u64::MAX)? {
            Some(Content::Bytes(bytes)) if review::markers(path, &bytes) == *recorded => {
                let has_long_remark = review::has_long_remark(path, &bytes);
                let earlier =
                    has_long_remark.then(|| project.repo.earlier_versions(path)).transpose()?;
                review::strip(path, &bytes, &earlier.unwrap_or_default())
            }
            _ => None,
        };
        let stripped = stripped.ok_or_else(|| {
            let message = format!("{path} changed while it was read, and was left as it is");
            Error::refused(message, "run `accord review strip` again")
        })?;
        let closed = done.items.iter().filter(|item| item.resolved && item.path == *path);
        let notes = closed.map(|item| stripped_note(&item.id));
        editor.write_together(&notes.chain([(path.clone(), stripped)]).collect::<Vec<_>>())?;
    }
    Ok(done)
}

/// Closes the item whose ID starts with `typed` or, with a `class`, sets its class.
pub fn resolve(
    project: &Project,
    typed: &str,
    class: Option<Class>,
    options: DecisionOptions<'_>,
) -> Result<Resolved> {
    if class.is_none() && !options.has_reason() {
        return Err(Error::invalid(
            format!("closing an item takes a reason of at least {MIN_REASON_CHARS} characters"),
            "say with --reason what was done, or give the answer",
        ));
    }
    let editor = project.editor()?;
    let counts = decide::verifier(project);
    let files = marked_files(project, &editor.disk, &editor.settings, &ScanScope::default())?;
    let marked = item_statuses(project, &editor.disk, &editor.settings, &files)?;
    let id = identify(&editor.disk, &marked, typed)?;
    let own = marked.iter().find(|item| item.id == id);
    let before = own.cloned().map_or_else(|| read(&editor.disk, &counts, &id), Ok)?;
    if before.resolved && class.is_some() {
        let message = format!("{id} is resolved, so its class has no effect");
        return Err(Error::refused(message, "to raise it again, write a new REVIEW comment"));
    }
    let changed = class.map_or(!before.resolved, |class| {
        (before.class, before.classified_by) != (class, ClassifiedBy::Person)
    });
    let kind = class.map_or(DecisionKind::Resolve, |class| DecisionKind::Reclassify { class });
    let subject = Subject::Review(id.clone());
    let digest = before.item.digest();
    let decision = changed
        .then(|| decide::create(project, &editor.disk, subject, kind, digest, options))
        .transpose()?;
    if let Some(own) = own {
        // Comments with the same text are recorded too. Otherwise one of them would take over
        // this ID once this comment is gone, and pass as resolved.
        let duplicates = (marked.iter())
            .filter(|item| item.path == own.path && wording(&item.text) == wording(&own.text));
        let mut duplicates: Vec<ReviewItemStatus> = duplicates.cloned().collect();
        // Its new class decides whether it goes to the rules page.
        (duplicates.iter_mut().filter(|item| item.id == id))
            .for_each(|item| item.class = class.unwrap_or(item.class));
        record_all(&editor, duplicates)?;
    }
    if let Some(decision) = &decision {
        rules::append(&editor, (class == Some(Class::Rule)).then_some(&before).as_slice())?;
        decide::write(&editor, decision)?;
    }
    let has_comment = has_comment(&editor.disk, &before)?;
    if class.is_none() && !has_comment {
        editor.write_together(&[stripped_note(&id)])?;
    }
    let rules = editor.settings.review.rules.clone();
    Ok(Resolved { item: read(&editor.disk, &counts, &id)?, changed, has_comment, rules })
}

type MarkedFiles = Vec<(RepoPath, Vec<Marker>)>;

fn marked_files(
    project: &Project,
    disk: &Disk,
    settings: &Config,
    scope: &ScanScope<'_>,
) -> Result<MarkedFiles> {
    let patterns = settings.review.exclude.written().map(str::to_owned);
    let exclude =
        Globs::try_from(patterns.chain(scope.exclude.iter().cloned()).collect::<Vec<_>>())
            .map_err(|error| Error::invalid(error.to_string(), "correct the --exclude pattern"))?;
    let has_exceptions = exclude.written().any(|pattern| pattern.starts_with('!'));
    let mut starts = Vec::new();
    for typed in scope.paths {
        starts.push(project.path_of(typed).ok_or_else(|| {
            let message = format!("{} is no file or folder of this work tree", typed.display());
            Error::invalid(message, "check the path; with none, the whole work tree is searched")
        })?);
    }
    starts.extend(scope.paths.is_empty().then(RepoPath::default));
    let search = Search {
        starts: &starts,
        skips_folder: &|folder| !has_exceptions && exclude.matches_path(folder),
        wants_file: &|path| review::can_have_markers(path) && !exclude.matches_path(path),
    };
    Ok(disk.search(&search, |path, bytes| {
        Some(review::markers(path, bytes)).filter(|found| !found.is_empty())
    })?)
}

/// The status of each marker's item.
fn item_statuses(
    project: &Project,
    disk: &Disk,
    settings: &Config,
    files: &MarkedFiles,
) -> Result<Vec<ReviewItemStatus>> {
    // Only a resolved item whose comment is there makes it worth asking git.
    let earlier = std::cell::LazyCell::new(|| -> Result<Vec<Files<'_>>> {
        let head = project.repo.head_commit()?;
        let commits = head.into_iter().chain(gate::base_of_work(project, settings)?);
        commits.map(|commit| Ok(Files::of_commit(&project.repo, commit)?)).collect()
    });
    let mut items = Vec::new();
    let counts = decide::verifier(project);
    for (path, markers) in files {
        for marker in markers {
            let had_left = |id: &ItemId| -> Result<bool, ReadError> {
                for then in earlier.as_ref().map_err(Error::clone)? {
                    if ReviewItemStatus::is_resolved_and_removed(then, &counts, id, marker)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            };
            items.push(require_readable(ReviewItemStatus::for_marker(
                disk, &counts, path, marker, &had_left,
            )?)?);
        }
    }
    Ok(items)
}

/// Writes the record of each of `items` that has none.
fn record_all(editor: &Editor, mut items: Vec<ReviewItemStatus>) -> Result<Submitted> {
    let new: Vec<&ReviewItemStatus> = items.iter().filter(|item| !item.recorded).collect();
    // The rules page is written first. Only an item that is not on record is added to it, so a
    // crash in the other order would lose the rule.
    let rules: Vec<_> = new.iter().copied().filter(|item| item.class == Class::Rule).collect();
    rules::append(editor, &rules)?;
    let files: Vec<_> = new.iter().map(|new| (new.id.file(), record::write(&new.item))).collect();
    editor.create(&files)?;
    let recorded = new.iter().map(|item| item.id.clone()).collect();
    items.iter_mut().for_each(|item| item.recorded = true);
    Ok(Submitted { items, recorded, rules: editor.settings.review.rules.clone() })
}

/// The file that says that the item's comment has been removed.
fn stripped_note(id: &ItemId) -> (RepoPath, Vec<u8>) {
    (id.stripped_file(), record::write(&Stripped { id }).into_bytes())
}

/// Whether the item's comment is still in its file. The file is read directly, since a search skips
/// ignored and excluded ones.
fn has_comment(disk: &Disk, item: &ReviewItemStatus) -> Result<bool> {
    let Some(Content::Bytes(bytes)) = disk.read(&item.path, u64::MAX)? else { return Ok(false) };
    let found = review::markers(&item.path, &bytes);
    Ok(found.iter().any(|marker| wording(&marker.text) == wording(&item.text)))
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

fn require_readable(item: ReviewItemStatus) -> Result<ReviewItemStatus> {
    if item.unreadable_records.is_empty() {
        Ok(item)
    } else {
        Err(unreadable(&item.id, item.unreadable_records))
    }
}

fn unreadable(id: &ItemId, faults: Vec<Finding>) -> Error {
    let message = format!("a record of {id} cannot be read; nothing was changed");
    Error::refused(message, "restore it from git, then try again").with_findings(faults)
}

fn unknown(typed: &str) -> Error {
    Error::not_found(
        format!("no review item or marker has the ID `{typed}`"),
        "`accord review scan` lists markers and `accord status` open items; for an ignored file, \
         run `accord review submit PATH` first",
    )
}
