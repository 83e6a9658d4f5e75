//! libgit2's handles on the object folders.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::{fs, io};

use accord_parallel::lock;
use git2::{Error, ObjectFormat, Odb, Repository};
use tempfile::TempDir;

use crate::is_read_only;

/// A pool of libgit2 handles. A handle reads one object at a time, so each thread that is reading
/// borrows one of its own.
pub(crate) struct Store {
    folders: Vec<String>,
    format: ObjectFormat,
    idle: Mutex<Vec<Repository>>,
    /// Takes new objects where the repository cannot.
    temporary: OnceLock<TempDir>,
}

impl Store {
    pub(crate) fn new(mut folders: Vec<String>, format: ObjectFormat) -> Self {
        // Git has checked the objects; hashing each one again would double the cost of a read.
        git2::opts::strict_hash_verification(false);
        folders.dedup();
        Self { folders, format, idle: Mutex::default(), temporary: OnceLock::new() }
    }

    /// Calls `read` with a handle that no other thread is using.
    pub(crate) fn with<T>(
        &self,
        read: impl FnOnce(&Repository) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let idle = lock(&self.idle).pop();
        let handle = idle.map_or_else(|| self.open(), Ok)?;
        // A handle may be older than that folder. libgit2 skips one that it has already.
        if let Some(folder) = self.temporary.get().map(TempDir::path).and_then(Path::to_str) {
            handle.odb()?.add_disk_alternate(folder)?;
        }
        let answer = read(&handle);
        lock(&self.idle).push(handle);
        answer
    }

    /// Whether no object can be added, as in a sandbox.
    pub(crate) fn is_read_only(&self) -> bool {
        let add = |folder| tempfile::NamedTempFile::with_prefix_in("tmp_obj_", folder);
        self.folders.first().is_some_and(|folder| add(folder).is_err_and(|it| is_read_only(&it)))
    }

    /// An object folder that has all of the repository's objects, and lasts as long as this store.
    /// What git adds to it can be read here too.
    pub(crate) fn temporary_folder(&self) -> io::Result<PathBuf> {
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join("info"))?;
        fs::write(folder.path().join("info/alternates"), self.folders.join("\n"))?;
        Ok(self.temporary.get_or_init(|| folder).path().to_owned())
    }

    /// Opens only the object folders, because libgit2 cannot open every kind of repository.
    fn open(&self) -> Result<Repository, Error> {
        let odb = Odb::new_ext(self.format)?;
        self.folders.iter().try_for_each(|folder| odb.add_disk_alternate(folder))?;
        Repository::from_odb(odb)
    }
}
