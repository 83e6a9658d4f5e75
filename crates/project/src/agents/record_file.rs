//! Reads and replaces small records in the git directory, which are never committed.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use accord_formats::{Text, record};
use accord_git::write_atomically;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::workspace::lock::lock;
use crate::{Error, Result};

/// Reads a record without locking it. `T::default()` if there is no such file.
pub(super) fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    match fs::read(path) {
        Ok(bytes) => {
            let text = Text::from(String::from_utf8_lossy(&bytes).into_owned());
            record::parse(&text).map_err(|problem| {
                let help = "update accord, or delete the file to start afresh";
                Error::failed(path.display().to_string(), help).because(problem.message)
            })
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        Err(error) => Err(Error::io("read", path, error)),
    }
}

/// A record that only this process may replace, for as long as this lives.
pub(super) struct LockedRecord {
    path: PathBuf,
    _lock: File,
}

impl LockedRecord {
    /// Waits for the lock on the record at `path`.
    pub(super) fn lock_at(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), _lock: lock(path)? })
    }

    pub(super) fn read<T: DeserializeOwned + Default>(&self) -> Result<T> {
        read(&self.path)
    }

    pub(super) fn write(&self, record: &impl Serialize) -> Result<()> {
        log::debug!("writing {}", self.path.display());
        Ok(write_atomically(&self.path, record::write(record).as_bytes())?)
    }
}
