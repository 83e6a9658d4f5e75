//! Writing a file whole or not at all, so that it outlasts a power cut.
//!
//! The content is synced before the rename, or the new name could come back with no content. The
//! folder is synced after it, or the rename could be forgotten.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::{Error, Result};

#[derive(Clone, Copy, Default)]
struct Options<'a> {
    is_executable: bool,
    /// The file can be made again, so the write does not wait for the disk.
    is_cache: bool,
    /// Where the temporary file goes, in place of the file's own folder.
    temporary_folder: Option<&'a Path>,
    /// What the file must still hold, if it exists.
    expected: Option<&'a [u8]>,
}

/// Replaces `path` in one step, and creates its folder. An existing file keeps its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, Options::default()).map(drop)
}

/// As [`write_atomically`], without waiting for the disk. A power cut can leave the file empty.
pub fn write_cache(path: &Path, bytes: &[u8]) -> Result<()> {
    write_unsynced(path, bytes, false)
}

/// As [`write_cache`], for a file that may have to be executable.
pub(crate) fn write_unsynced(path: &Path, bytes: &[u8], is_executable: bool) -> Result<()> {
    write(path, bytes, Options { is_executable, is_cache: true, ..Options::default() }).map(drop)
}

/// As [`write_atomically`], for a script or program.
pub(crate) fn write_executable(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, Options { is_executable: true, ..Options::default() }).map(drop)
}

/// As [`write_executable`], with the content of the file `from`, which is too large to hold.
pub(crate) fn copy_executable(from: &Path, path: &Path) -> Result<()> {
    let copy = |file: &mut File| io::copy(&mut File::open(from)?, file).map(drop);
    let options = Options { is_executable: true, ..Options::default() };
    try_write(path, &copy, options).map(drop).map_err(|error| Error::io("write", path, error))
}

/// As [`write_atomically`], for a file of a work tree. The temporary file lies in git's folder, so
/// that one left by a killed process is never committed.
pub fn write_in_work_tree(git_dir: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, Options { temporary_folder: Some(git_dir), ..Options::default() }).map(drop)
}

/// As [`write_in_work_tree`], if the file still holds `old`. An editor takes no lock of ours, so
/// this is checked at the last moment. False means that it has changed, and was left alone.
pub fn replace_in_work_tree(git_dir: &Path, path: &Path, old: &[u8], new: &[u8]) -> Result<bool> {
    write(
        path,
        new,
        Options { temporary_folder: Some(git_dir), expected: Some(old), ..Options::default() },
    )
}

/// As [`write_in_work_tree`], for a script.
pub(crate) fn write_script_in_work_tree(git_dir: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    let options =
        Options { is_executable: true, temporary_folder: Some(git_dir), ..Options::default() };
    write(path, bytes, options).map(drop)
}

/// Whether a write was forbidden, as an agent's sandbox forbids writes to git's folder.
pub fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
}

/// Returns false if the file no longer held `options.expected`, and was left alone.
fn write(path: &Path, bytes: &[u8], options: Options<'_>) -> Result<bool> {
    let cannot_use_folder =
        |error: &io::Error| error.kind() == ErrorKind::CrossesDevices || is_read_only(error);
    let fill = &|file: &mut File| file.write_all(bytes);
    match try_write(path, fill, options) {
        Err(error) if options.temporary_folder.is_some() && cannot_use_folder(&error) => {
            try_write(path, fill, Options { temporary_folder: None, ..options })
        }
        written => written,
    }
    .map_err(|error| Error::io("write", path, error))
}

fn try_write(
    path: &Path,
    fill: &dyn Fn(&mut File) -> io::Result<()>,
    options: Options<'_>,
) -> io::Result<bool> {
    let Options { is_executable, is_cache, temporary_folder, expected } = options;
    let folder = folder_of(path);
    if is_cache { fs::create_dir_all(folder) } else { create_folders(folder) }?;
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = accord_os::permissions(if is_executable { 0o777 } else { 0o666 }) {
        builder.permissions(permissions);
    }
    let mut file = builder
        .prefix(".accord-")
        .suffix(".tmp")
        .tempfile_in(temporary_folder.unwrap_or(folder))?;
    fill(file.as_file_mut())?;
    if let (Ok(existing), false) = (fs::metadata(path), is_executable) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    if !is_cache {
        sync(file.as_file())?;
    }
    if expected.is_some_and(|old| fs::read(path).is_ok_and(|now| now != old)) {
        return Ok(false);
    }
    file.persist(path).map_err(|failure| failure.error)?;
    if !is_cache {
        sync_folder(folder)?;
    }
    Ok(true)
}

/// Renames a file, link or folder, and creates the folder that it goes to.
pub fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    if from.symlink_metadata()?.is_file() {
        sync(&accord_os::open_to_sync(from)?)?;
    }
    create_folders(folder_of(to))?;
    fs::rename(from, to)?;
    sync_folder(folder_of(to))
}

/// As [`fs::create_dir_all`], and each new folder's name is synced.
pub fn create_folders(folder: &Path) -> io::Result<()> {
    let is_new = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let new: Vec<&Path> = folder.ancestors().take_while(is_new).collect();
    fs::create_dir_all(folder)?;
    new.into_iter().try_for_each(|folder| sync_folder(folder_of(folder)))
}

/// Waits until the disk knows which files were added to `folder` and removed from it.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder) {
        // It can be written to and not listed, or the system opens no folders.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
        opened => sync(&opened?),
    }
}

/// Waits for the disk, except on network and virtual file systems that cannot do so.
fn sync(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| match error.kind() {
        ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(()),
        _ => Err(error),
    })
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
