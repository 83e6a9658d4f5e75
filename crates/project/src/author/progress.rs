//! Keeps a task's description and a PRD saying whether their work is done.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::progress::ProgressKey;
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, TaskId};
use accord_gate::{Document, FileKind, ReadError, Snapshot, SpecSummary, read_summary, read_text};

use crate::Result;
use crate::workspace::editor::Editor;

/// Updates the PRDs and tasks of `specs`, and `tasks`. It goes by the statuses as they are written,
/// since the gate lets those land only if they are true.
pub(crate) fn update(editor: &Editor, specs: &[&RepoPath], tasks: &[TaskId]) -> Result<()> {
    let Editor { disk, layout, .. } = editor;
    let index = LazyCell::new(|| disk.spec_index(layout));
    let states = |is_own: &dyn Fn(&SpecSummary) -> bool| -> Result<Vec<bool>> {
        let all = index.as_ref().map_err(ReadError::clone)?;
        Ok(all.iter().filter(|spec| is_own(spec)).map(|spec| !spec.is_open).collect())
    };
    let mut tasks = BTreeSet::from_iter(tasks.iter().cloned());
    for path in specs {
        let Some(spec) = read_summary::<SpecSummary>(disk, path)? else { continue };
        tasks.extend(spec.task);
        // A PRD elsewhere may be another tool's file.
        if let Some(prd) = spec.prd.filter(|prd| layout.kind_of(prd) == FileKind::Plan) {
            let is_done =
                !spec.is_open && !states(&|it| it.prd.as_ref() == Some(&prd))?.contains(&false);
            set(editor, &prd, ProgressKey::PRD, is_done)?;
        }
    }
    for id in &tasks {
        let Some(task) = layout.find_task(disk, id)? else { continue };
        let file = Document::<Expectations>::read(disk, &task.file(TaskFile::Expectations))?;
        let wishes = file.map(|file| file.parsed.wishes).unwrap_or_default();
        let specs = states(&|spec| spec.belongs_to(&task))?;
        // Beside a finished spec, a wish that nobody has checked keeps nothing from landing.
        let is_open = |wish: &Wish| match wish.status {
            WishStatus::Pending => specs.is_empty() || wish.has_own_proof(),
            status => status.is_failing() && wish.override_.is_none(),
        };
        let is_done = !specs.contains(&false) && !wishes.iter().any(is_open);
        set(editor, &task.file(TaskFile::Description), ProgressKey::TASK, is_done)?;
    }
    Ok(())
}

/// As [`update`], after the spec at `path` was generated again. An unchanged one that is open counts
/// too, since the call that reopened it may have been cut off before this.
pub(crate) fn follow(editor: &Editor, path: &RepoPath, has_changed: bool) -> Result<()> {
    let is_open = read_summary::<SpecSummary>(&editor.disk, path)?.is_some_and(|spec| spec.is_open);
    if has_changed || is_open { update(editor, &[path], &[]) } else { Ok(()) }
}

fn set(editor: &Editor, path: &RepoPath, key: ProgressKey, is_done: bool) -> Result<()> {
    let Some(Ok(old)) = read_text(&editor.disk, path)? else { return Ok(()) };
    let Some(splice) = key.set(&old, is_done) else { return Ok(()) };
    editor.replace(path, old.as_str(), old.spliced(vec![splice]).as_str())
}
