//! libgit2's handles on the object folders.

use std::sync::Mutex;

use accord_parallel::lock;
use git2::{Error, ObjectFormat, Odb, Repository};

/// A pool of libgit2 handles. A handle reads one object at a time, so each thread that is reading
/// borrows one of its own.
pub(crate) struct Store {
    folders: Vec<String>,
    format: ObjectFormat,
    idle: Mutex<Vec<Repository>>,
}

impl Store {
    pub(crate) fn new(mut folders: Vec<String>, format: ObjectFormat) -> Self {
        // Git has checked the objects; hashing each one again would double the cost of a read.
        git2::opts::strict_hash_verification(false);
        folders.dedup();
        Self { folders, format, idle: Mutex::default() }
    }

    /// Calls `read` with a handle that no other thread is using.
    pub(crate) fn with<T>(
        &self,
        read: impl FnOnce(&Repository) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let idle = lock(&self.idle).pop();
        let handle = idle.map_or_else(|| self.open(), Ok)?;
        let answer = read(&handle);
        lock(&self.idle).push(handle);
        answer
    }

    /// Opens only the object folders, because libgit2 cannot open every kind of repository.
    fn open(&self) -> Result<Repository, Error> {
        let odb = Odb::new_ext(self.format)?;
        self.folders.iter().try_for_each(|folder| odb.add_disk_alternate(folder))?;
        Repository::from_odb(odb)
    }
}
