//! Writes several files as one change, even across a crash.
//!
//! While the files are written, a journal in git's folder lists them, next to copies of what they
//! replace. If the writer fails or dies, the copies are restored, so the same command can be run
//! again. Where git's folder is read-only there is no journal, and a crash is not undone.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::{Digest, RepoPath, Text, record};
use accord_gate::{Content, Snapshot};
use accord_git::{
    Disk, create_folders, is_read_only, sync_folder, write_atomically, write_in_work_tree,
};
use serde::{Deserialize, Serialize};

use crate::{Error, Project, Result};

/// The files of a write that is under way.
#[derive(Deserialize, Serialize)]
struct Journal {
    files: Vec<Change>,
}

/// One file of a write.
#[derive(Deserialize, Serialize)]
struct Change {
    path: RepoPath,
    /// The digest of its former content, and the name of that content's copy. `None` for a new
    /// file.
    old: Option<Digest>,
    /// The digest of its new content. `None` if it is deleted.
    new: Option<Digest>,
}

/// What the files held before, by its digest.
type Copies = BTreeMap<Digest, Vec<u8>>;

fn folder(git_dir: &Path) -> PathBuf {
    git_dir.join("accord-batch")
}

fn journal_file(git_dir: &Path) -> PathBuf {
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

/// Writes all of `files` and deletes all of `removed`, or does nothing.
pub(crate) fn write(
    git_dir: &Path,
    disk: &Disk,
    files: &[(RepoPath, impl AsRef<[u8]>)],
    removed: &[RepoPath],
) -> Result<()> {
    let mut journal = Journal { files: Vec::new() };
    let mut copies = Copies::new();
    if files.len() + removed.len() > 1 {
        let written = files.iter().map(|(path, content)| (path, Some(Digest::of([content]))));
        for (path, new) in written.chain(removed.iter().map(|path| (path, None))) {
            let copy = bytes_of(disk, path)?.map(|bytes| (Digest::of([&bytes]), bytes));
            let old = copy.as_ref().map(|(digest, _)| digest.clone());
            journal.files.push(Change { path: path.clone(), old, new });
            copies.extend(copy);
        }
        write_journal(git_dir, &journal, &copies)?;
    }
    let written = files.iter().try_for_each(|(path, content)| {
        log::debug!("writing {path}");
        write_in_work_tree(git_dir, &disk.0.join(path.as_str()), content.as_ref())
    });
    let written = written.map_err(Error::from).and_then(|()| {
        removed.iter().try_for_each(|path| {
            log::debug!("deleting {path}");
            let file = disk.0.join(path.as_str());
            fs::remove_file(&file).map_err(|error| Error::io("delete", &file, error))?;
            let _ = file.parent().map(fs::remove_dir);
            Ok(())
        })
    });
    // On a full disk restoring may fail too. The journal then stays for the next command.
    if written.is_ok() || restore(git_dir, disk, &journal.files, &copies).is_ok() {
        remove_journal(git_dir);
    }
    written
}

fn write_journal(git_dir: &Path, journal: &Journal, copies: &Copies) -> Result<()> {
    if create_folders(&folder(git_dir)).is_err_and(|error| is_read_only(&error)) {
        return Ok(());
    }
    for (name, bytes) in copies {
        write_atomically(&folder(git_dir).join(name.as_str()), bytes)?;
    }
    Ok(write_atomically(&journal_file(git_dir), record::write(journal).as_bytes())?)
}

/// Undoes `changes`. A copy that is not among `copies` is read from the journal's folder.
fn restore(git_dir: &Path, disk: &Disk, changes: &[Change], copies: &Copies) -> Result<()> {
    for Change { path, old, new } in changes {
        // Anything else is as it was, or has been edited by hand.
        if old == new || digest_of(disk, path)? != *new {
            continue;
        }
        log::debug!("restoring {path} after an unfinished write");
        let file = disk.0.join(path.as_str());
        let failed = |error| Error::io("put back", &file, error);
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
    // Remove the folders that are empty again. A leftover `xtask/` would look like the user's own.
    for file in changes.iter().map(|change| disk.0.join(change.path.as_str())) {
        let _ = file.ancestors().skip(1).try_for_each(fs::remove_dir);
    }
    Ok(())
}

fn remove_journal(git_dir: &Path) {
    let _ = fs::remove_file(journal_file(git_dir));
    let _ = fs::remove_dir_all(folder(git_dir));
}

/// Undoes the write that a journal was left for. The write stays if it is complete, or if any of
/// its files has been edited or committed since.
pub(crate) fn undo_unfinished(project: &Project, disk: &Disk) -> Result<()> {
    let git_dir = project.repo.git_dir();
    let Ok(journal) = fs::read_to_string(journal_file(git_dir)) else { return Ok(()) };
    let changes =
        record::parse(&Text::from(journal)).map_or(Vec::new(), |journal: Journal| journal.files);
    let head = project.committed()?;
    let mut is_complete = true;
    let mut is_in_use = false;
    for Change { path, old, new } in &changes {
        let now = digest_of(disk, path)?;
        let is_new = now == *new;
        is_complete &= is_new;
        if now != *old {
            let committed = head.as_ref().map(|head| digest_of(head, path)).transpose()?;
            is_in_use |= !is_new || committed.flatten() == now;
        }
    }
    if !is_complete && !is_in_use {
        restore(git_dir, disk, &changes, &Copies::new())?;
    }
    remove_journal(git_dir);
    Ok(())
}
