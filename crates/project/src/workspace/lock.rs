//! File locks that keep two accord processes from writing at once.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use accord_git::is_read_only;

use crate::{Error, Result};

/// Waits for the lock on `path`, which is held until the result is dropped. The lock is a separate
/// file, because writing replaces `path` and would drop a lock on it.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let path = path.with_extension("lock");
    lock_file(&path).map_err(|error| Error::io("lock", &path, error))
}

fn lock_file(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::create(path)?;
    file.lock().map(|()| file)
}

/// The exclusive right to edit a work tree.
///
/// It takes two locks, since neither works everywhere. A sandbox makes git's folder read-only, so
/// no lock file can be created in it. A network file system cannot lock a folder.
pub(super) struct WorkTreeLock {
    _folder: Option<File>,
    _file: Option<File>,
}

impl WorkTreeLock {
    pub(super) fn take(git_dir: &Path) -> Result<Self> {
        let _folder = File::open(git_dir).and_then(|folder| folder.lock().map(|()| folder)).ok();
        let path = git_dir.join("accord.lock");
        let _file = match lock_file(&path) {
            Ok(file) => Some(file),
            Err(error) if _folder.is_some() && is_read_only(&error) => None,
            Err(error) => return Err(Error::io("lock", &path, error)),
        };
        Ok(Self { _folder, _file })
    }
}
