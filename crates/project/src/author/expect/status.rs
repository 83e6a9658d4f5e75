//! `expect set` and `expect show`: the status of a task's wishes.

use accord_formats::expectations::{Expectations, HistoryEntry, Wish, WishStatus, edit};
use accord_formats::task::TaskFile;
use accord_formats::{TaskId, WishId};
use accord_gate::{Document, FileKind, Finding, FindingSubject, Report, Selection, Snapshot};

use super::file::{Edited, OWN_STAGE, open_wish};
use crate::author::progress;
use crate::judge::request::GateRequest;
use crate::workspace::lookup::find_task;
use crate::{GateResult, Project, Result};

/// A new status for a wish, with the line for its history.
pub struct StatusChange<'a> {
    /// The status.
    pub status: WishStatus,
    /// Why the wish has it.
    pub reason: &'a str,
    /// The phase of the work that the change belongs to.
    pub phase: Option<&'a str>,
    /// The step of a pipeline, such as `/dr-qa`.
    pub stage: Option<&'a str>,
}

/// Sets the status of the wish `id`. Returns its status from before, and the edit.
pub fn set(
    project: &Project,
    task: &TaskId,
    id: &WishId,
    change: &StatusChange<'_>,
) -> Result<(WishStatus, Edited)> {
    let editor = project.editor()?;
    let (old, wish) = open_wish(&editor, task, id)?;
    let reason = match change.phase {
        Some(phase) if phase.to_lowercase().starts_with("phase") => {
            format!("{} ({phase})", change.reason)
        }
        Some(phase) => format!("{} (phase {phase})", change.reason),
        None => change.reason.to_owned(),
    };
    let recorded = wish.history.iter().rev().find_map(|line| line.to).unwrap_or(wish.status);
    let entry = HistoryEntry {
        at: &jiff::ZonedDateTime::now(),
        stage: change.stage.unwrap_or(OWN_STAGE),
        from: recorded,
        to: change.status,
        reason: &reason,
    };
    let edited = old.text.spliced(edit::set_status(&old.text, &wish, &entry));
    let saved = editor.save(&old, edited, |new| {
        new.wish(id).is_some_and(|now| {
            now.status == change.status && now.history.len() == wish.history.len() + 1
        })
    })?;
    progress::update(&editor, &[], std::slice::from_ref(task))?;
    Ok((wish.status, Edited::of(saved, &[wish.id])))
}

/// The task's wishes, and what the gate makes of them and of the specs that they rest on.
pub fn show(project: &Project, id: &TaskId) -> Result<(Vec<Wish>, GateResult)> {
    let (disk, _, layout) = project.on_disk()?;
    let task = find_task(&layout, &disk, id)?;
    let file = Document::<Expectations>::read(&disk, &task.file(TaskFile::Expectations))?;
    let specs = disk.spec_index(&layout)?.into_iter().filter(|spec| spec.belongs_to(&task));
    let selection =
        Selection::Only { specs: specs.map(|spec| spec.path).collect(), tasks: vec![task] };
    let judged = GateRequest::for_status(project)?.selecting(selection).judge()?;
    Ok((file.map(|file| file.parsed.wishes).unwrap_or_default(), judged))
}

/// Those findings of [`show`] that are about the task, or about a criterion that holds up one of
/// its `wishes`.
pub fn findings_on<'r>(wishes: &[Wish], report: &'r Report) -> Vec<&'r Finding> {
    let blocking = || report.expectations.iter().flat_map(|task| &task.focus);
    let is_relevant =
        |finding: &&Finding| match (report.layout.kind_of(&finding.place.path), &finding.subject) {
            (FileKind::Spec, FindingSubject::Criterion(id)) => wishes
                .iter()
                .any(|wish| wish.links.contains(id) && blocking().any(|it| *it == wish.id)),
            (kind, _) => !matches!(kind, FileKind::Spec | FileKind::Plan),
        };
    report.findings.iter().filter(is_relevant).collect()
}
