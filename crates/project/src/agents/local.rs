//! Small records in the git directory, which are never committed.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use accord_formats::{Text, record};
use accord_git::write_atomically;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::workspace::lock::lock;
use crate::{Error, Result};

/// `T::default()` if there is no such file.
pub(super) fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    match fs::read(path) {
        Ok(bytes) => {
            let text = Text::from(String::from_utf8_lossy(&bytes).into_owned());
            record::parse(&text).map_err(|problem| {
                let message = format!("{}: {}", path.display(), problem.message);
                Error::cannot(message, "update accord, or delete the file to start afresh")
            })
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        Err(error) => Err(accord_git::Error::io("read", path, error).into()),
    }
}

/// The right to replace a record, which one process has at a time.
pub(super) struct Held {
    path: PathBuf,
    _lock: File,
}

impl Held {
    pub(super) fn take(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), _lock: lock(path)? })
    }

    pub(super) fn read<T: DeserializeOwned + Default>(&self) -> Result<T> {
        read(&self.path)
    }

    pub(super) fn write(&self, record: &impl Serialize) -> Result<()> {
        Ok(write_atomically(&self.path, record::write(record).as_bytes())?)
    }
}
