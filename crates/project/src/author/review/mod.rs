//! `review`: finds `REVIEW` comments in the code, records them as items, closes those, and removes
//! the comments.

mod resolve;
mod rules;

use accord_formats::config::Config;
use accord_formats::decision::FOLDER;
use accord_formats::review::{self, Class, ClassifiedBy, ItemId, Marker, Stripped};
use accord_formats::{Globs, RepoPath, record};
use accord_gate::{Content, Finding, ReadError, ReviewItemStatus, Snapshot, recorded_items};
use accord_git::{Disk, Files, Search};

use crate::decisions::decide;
use crate::judge::gate;
use crate::workspace::editor::Editor;
use crate::{Error, Project, Result};
pub use resolve::{Answer, Resolution, Resolved, open_in_change, resolve};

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

/// The markers in `scope`, each with the status of its item. Nothing is written.
pub fn scan(project: &Project, scope: &ScanScope<'_>) -> Result<Vec<ReviewItemStatus>> {
    let (disk, settings, _) = project.on_disk()?;
    let files = marked_files(project, &disk, &settings, scope)?;
    item_statuses(project, &disk, &settings, &files)
}

/// Records each marker in `scope` as an item. If a person asks, those that look like suggestions are
/// noted, and block nothing.
pub fn submit(project: &Project, scope: &ScanScope<'_>) -> Result<Submitted> {
    record_markers(project, scope, project.caller.is_person())
}

/// As [`submit`], for a run. Its triage agent decides what each remark asks for, so none is noted.
pub fn record_for_triage(project: &Project, scope: &ScanScope<'_>) -> Result<Submitted> {
    record_markers(project, scope, false)
}

fn record_markers(project: &Project, scope: &ScanScope<'_>, notes: bool) -> Result<Submitted> {
    let editor = project.editor()?;
    let files = marked_files(project, &editor.disk, &editor.settings, scope)?;
    let mut items = item_statuses(project, &editor.disk, &editor.settings, &files)?;
    for item in items.iter_mut().filter(|item| notes && !item.recorded) {
        item.item.noted =
            (item.class, item.classified_by) == (Class::Suggestion, ClassifiedBy::Guess);
    }
    record_all(&editor, items)
}

/// Every recorded item that is not open, each with its answer and the commit that has it.
pub(crate) fn settled(project: &Project) -> Result<Vec<ReviewItemStatus>> {
    let (disk, ..) = project.on_disk()?;
    let counts = decide::verifier(project);
    let mut items = Vec::new();
    for id in recorded_items(&disk)? {
        items.extend(
            ReviewItemStatus::read(&disk, &counts, &id)?
                .and_then(Result::ok)
                .filter(|it| !it.is_open()),
        );
    }
    let log = project.repo.log_of(&RepoPath::listed(FOLDER).join("reviews"), items.len())?;
    for answer in items.iter_mut().filter_map(|item| item.answer.as_mut()) {
        let first = log.iter().rfind(|(_, paths)| paths.contains(&answer.path));
        answer.commit = first.map(|(commit, _)| commit.to_string());
    }
    items.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(items)
}

/// Records each marker in `scope`, and only then removes the comments.
pub fn strip(project: &Project, scope: &ScanScope<'_>) -> Result<Submitted> {
    let editor = project.editor()?;
    let files = marked_files(project, &editor.disk, &editor.settings, scope)?;
    let done =
        record_all(&editor, item_statuses(project, &editor.disk, &editor.settings, &files)?)?;
    for (path, recorded) in &files {
        let stripped = without_markers(project, &editor.disk, path, recorded, &|_| true)?;
        let closed = done.items.iter().filter(|item| item.resolved && item.path == *path);
        let notes = closed.map(|item| stripped_note(&item.id));
        editor.write_together(&notes.chain([(path.clone(), stripped)]).collect::<Vec<_>>())?;
    }
    Ok(done)
}

/// The file at `path` without those of its `markers` whose index `is_wanted`.
fn without_markers(
    project: &Project,
    disk: &Disk,
    path: &RepoPath,
    markers: &[Marker],
    is_wanted: &dyn Fn(usize) -> bool,
) -> Result<Vec<u8>> {
    let stripped = match disk.read(path, u64::MAX)? {
        Some(Content::Bytes(bytes)) if review::markers(path, &bytes) == markers => {
            let has_long_remark = review::has_long_remark(path, &bytes);
            let earlier =
                has_long_remark.then(|| project.repo.earlier_versions(path)).transpose()?;
            review::strip_some(path, &bytes, &earlier.unwrap_or_default(), is_wanted)
        }
        _ => None,
    };
    stripped.ok_or_else(|| {
        let message = format!("{path} changed while it was read, and was left as it is");
        Error::refused(message, "give the command again")
    })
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
