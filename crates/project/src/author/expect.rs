//! `expect set | show`, and what all edits of a task's wishes share.

mod add;
mod link;
mod overrides;
mod sync;

use accord_formats::expectations::{Expectations, HistoryEntry, Wish, WishStatus, edit};
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, TaskId, WishId};
use accord_gate::{Document, Selection};

use crate::judge::request::GateRequest;
use crate::workspace::editor::{Editor, malformed};
use crate::workspace::lookup::find_task;
use crate::{Error, GateResult, Project, Result};

pub(crate) use add::WishWriter;
pub use add::{NewWish, add};
pub use link::link;
pub use overrides::override_wish;
pub(crate) use sync::follow_spec;
pub use sync::sync;

/// The stage of a history line, unless the user names one.
const OWN_STAGE: &str = "accord";

/// The wishes that an edit touched, as they now are.
pub struct Edited {
    pub path: RepoPath,
    pub wishes: Vec<Wish>,
}

impl Edited {
    fn of(document: Document<Expectations>, ids: &[WishId]) -> Self {
        let wishes = document.parsed.wishes.into_iter().filter(|wish| ids.contains(&wish.id));
        Self { path: document.path, wishes: wishes.collect() }
    }
}

fn open(editor: &Editor, id: &TaskId) -> Result<(RepoPath, Option<Document<Expectations>>)> {
    let path = find_task(&editor.layout, &editor.disk, id)?.file(TaskFile::Expectations);
    Ok((path.clone(), Document::read(&editor.disk, &path)?))
}

fn open_wish(
    editor: &Editor,
    task: &TaskId,
    id: &WishId,
) -> Result<(Document<Expectations>, Wish)> {
    let no_file = || {
        Error::cannot(
            format!("{task} has no wishes yet"),
            format!("add one: accord expect add {task} \"what you want\""),
        )
    };
    let document = open(editor, task)?.1.ok_or_else(no_file)?;
    match document.parsed.wish(id).cloned() {
        Some(wish) => Ok((document, wish)),
        None if document.is_malformed() => Err(malformed(&document)),
        None => {
            let known: Vec<&str> =
                document.parsed.wishes.iter().map(|wish| wish.id.as_str()).collect();
            Err(Error::cannot(
                format!("{task} has no wish `{id}`"),
                format!("its wishes are: {}", known.join(", ")),
            ))
        }
    }
}

pub struct StatusChange<'a> {
    pub status: WishStatus,
    pub reason: &'a str,
    /// The phase of the work that the change belongs to.
    pub phase: Option<&'a str>,
    /// The step of a pipeline, such as `/dr-qa`.
    pub stage: Option<&'a str>,
}

/// Also returns the status from before.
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
    Ok((wish.status, Edited::of(saved, &[wish.id])))
}

/// The task's wishes, and what the gate makes of them.
pub fn show(project: &Project, id: &TaskId) -> Result<(Vec<Wish>, GateResult)> {
    let (disk, _, layout) = project.on_disk()?;
    let task = find_task(&layout, &disk, id)?;
    let file = Document::<Expectations>::read(&disk, &task.file(TaskFile::Expectations))?;
    let selection = Selection::Only { specs: Vec::new(), tasks: vec![task] };
    let judgement = GateRequest::for_status(project)?.selecting(selection).judge()?;
    Ok((file.map(|file| file.parsed.wishes).unwrap_or_default(), judgement))
}
