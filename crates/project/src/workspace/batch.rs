//! Files that are of use only together, such as a task's, change together even across a crash.
//!
//! While they are written, a note in git's folder lists them, beside copies of what they replace.
//! If the writer fails or dies, they are put back, so that the same command can be given again.
//! Where git's folder is read-only there is no note, and only a writer that fails puts them back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::{Digest, RepoPath, Text, record};
use accord_gate::{Content, Snapshot};
use accord_git::{
    Disk, create_folders, is_read_only, sync_folder, write_atomically, write_in_work_tree,
};
use serde::{Deserialize, Serialize};

use crate::{Project, Result};

#[derive(Deserialize, Serialize)]
struct Note {
    files: Vec<Change>,
}

#[derive(Deserialize, Serialize)]
struct Change {
    path: RepoPath,
    /// It also names the copy.
    old: Option<Digest>,
    new: Digest,
}

/// What the files held before, by its digest.
type Copies = BTreeMap<Digest, Vec<u8>>;

fn folder(git_dir: &Path) -> PathBuf {
    git_dir.join("accord-batch")
}

fn note_file(git_dir: &Path) -> PathBuf {
    folder(git_dir).join("note.json")
}

fn bytes_of(files: &dyn Snapshot, path: &RepoPath) -> Result<Option<Vec<u8>>> {
    Ok(match files.read(path, u64::MAX)? {
        Some(Content::Bytes(bytes)) => Some(bytes),
        _ => None,
    })
}

fn digest_of(files: &dyn Snapshot, path: &RepoPath) -> Result<Option<Digest>> {
    Ok(bytes_of(files, path)?.map(|bytes| Digest::of([bytes])))
}

/// Writes all of `files` or none.
pub(crate) fn write(
    git_dir: &Path,
    disk: &Disk,
    files: &[(RepoPath, impl AsRef<[u8]>)],
) -> Result<()> {
    let mut note = Note { files: Vec::new() };
    let mut copies = Copies::new();
    if files.len() > 1 {
        for (path, content) in files {
            let copy = bytes_of(disk, path)?.map(|bytes| (Digest::of([&bytes]), bytes));
            let old = copy.as_ref().map(|(digest, _)| digest.clone());
            note.files.push(Change { path: path.clone(), old, new: Digest::of([content]) });
            copies.extend(copy);
        }
        store(git_dir, &note, &copies)?;
    }
    let written = files.iter().try_for_each(|(path, content)| {
        write_in_work_tree(git_dir, &disk.0.join(path.as_str()), content.as_ref())
    });
    // On a full disk the note may have to wait for the next command.
    if written.is_ok() || put_back(git_dir, disk, &note.files, &copies).is_ok() {
        forget(git_dir);
    }
    Ok(written?)
}

fn store(git_dir: &Path, note: &Note, copies: &Copies) -> Result<()> {
    if create_folders(&folder(git_dir)).is_err_and(|error| is_read_only(&error)) {
        return Ok(());
    }
    for (name, bytes) in copies {
        write_atomically(&folder(git_dir).join(name.as_str()), bytes)?;
    }
    Ok(write_atomically(&note_file(git_dir), record::write(note).as_bytes())?)
}

/// A copy that is not among `copies` is read from beside the note.
fn put_back(git_dir: &Path, disk: &Disk, changes: &[Change], copies: &Copies) -> Result<()> {
    for Change { path, old, new } in changes {
        // Anything else is as it was, or has been edited by hand.
        if old.as_ref() == Some(new) || digest_of(disk, path)?.as_ref() != Some(new) {
            continue;
        }
        let file = disk.0.join(path.as_str());
        let failed = |error| accord_git::Error::io("put back", &file, error);
        match old {
            None => fs::remove_file(&file)
                .and_then(|()| file.parent().map_or(Ok(()), sync_folder))
                .map_err(failed)?,
            Some(name) => {
                let stored = || fs::read(folder(git_dir).join(name.as_str()));
                let bytes = copies.get(name).cloned().map_or_else(stored, Ok).map_err(failed)?;
                write_in_work_tree(git_dir, &file, &bytes)?;
            }
        }
    }
    // Only an empty folder goes. One that is left would pass for the user's own, as `xtask/` does.
    for file in changes.iter().map(|change| disk.0.join(change.path.as_str())) {
        let _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
    }
    Ok(())
}

fn forget(git_dir: &Path) {
    let _ = fs::remove_file(note_file(git_dir));
    let _ = fs::remove_dir_all(folder(git_dir));
}

/// A batch that is whole stays, and so does one of which anything has been edited or committed.
pub(crate) fn undo_unfinished(project: &Project, disk: &Disk) -> Result<()> {
    let git_dir = project.repo.git_dir();
    let Ok(note) = fs::read_to_string(note_file(git_dir)) else { return Ok(()) };
    let changes = record::parse(&Text::from(note)).map_or(Vec::new(), |note: Note| note.files);
    let head = project.committed()?;
    let mut is_whole = true;
    let mut is_taken_up = false;
    for Change { path, old, new } in &changes {
        let now = digest_of(disk, path)?;
        let is_new = now.as_ref() == Some(new);
        is_whole &= is_new;
        if now != *old {
            let committed = head.as_ref().map(|head| digest_of(head, path)).transpose()?;
            is_taken_up |= !is_new || committed.flatten() == now;
        }
    }
    if !is_whole && !is_taken_up {
        put_back(git_dir, disk, &changes, &Copies::new())?;
    }
    forget(git_dir);
    Ok(())
}
