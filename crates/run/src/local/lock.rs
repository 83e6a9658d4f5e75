//! Making the processes of one clone take turns.

use std::fs::File;
use std::path::Path;

use accord_git::create_folders;
use accord_project::{Error, Result};

/// Waits until no other process has locked `path`. The lock lasts until the result is dropped.
pub(crate) fn lock_file(path: &Path) -> Result<File> {
    let file = path.parent().map_or(Ok(()), create_folders).and_then(|()| File::create(path));
    let locked = file.and_then(|file| file.lock().map(|()| file));
    locked.map_err(|error| Error::io("lock", path, error))
}
