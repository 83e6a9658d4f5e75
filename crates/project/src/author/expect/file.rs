//! Opens a task's expectations file, for the commands that edit it.

use accord_formats::expectations::{Expectations, Wish};
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, TaskId, WishId};
use accord_gate::Document;

use crate::workspace::editor::{Editor, malformed};
use crate::workspace::lookup::find_task;
use crate::{Error, Result};

/// The stage of a history line, unless the user names one.
pub(super) const OWN_STAGE: &str = "accord";

/// The result of editing an expectations file.
pub struct Edited {
    /// The file.
    pub path: RepoPath,
    /// The wishes that the edit touched, as they now are.
    pub wishes: Vec<Wish>,
}

impl Edited {
    pub(super) fn of(document: Document<Expectations>, ids: &[WishId]) -> Self {
        let wishes = document.parsed.wishes.into_iter().filter(|wish| ids.contains(&wish.id));
        Self { path: document.path, wishes: wishes.collect() }
    }
}

/// The path of the task's expectations file, and its content if it exists.
pub(super) fn open(
    editor: &Editor,
    id: &TaskId,
) -> Result<(RepoPath, Option<Document<Expectations>>)> {
    let path = find_task(&editor.layout, &editor.disk, id)?.file(TaskFile::Expectations);
    Ok((path.clone(), Document::read(&editor.disk, &path)?))
}

/// The task's expectations file and its wish `id`, which must both exist.
pub(super) fn open_wish(
    editor: &Editor,
    task: &TaskId,
    id: &WishId,
) -> Result<(Document<Expectations>, Wish)> {
    let no_file = || {
        Error::not_found(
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
            Err(Error::not_found(
                format!("{task} has no wish `{id}`"),
                format!("its wishes are: {}", known.join(", ")),
            ))
        }
    }
}
