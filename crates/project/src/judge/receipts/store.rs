//! Folders of small local records, of which only the newest are kept.

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::{Text, record};
use accord_git::write_cache;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

/// How many records a folder keeps.
pub(super) const KEPT: usize = 200;

/// Reads a record. `None` if it is missing, damaged or of another version.
pub(super) fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    record::parse(&Text::from(fs::read_to_string(file).ok()?)).ok()
}

/// Writes a record without waiting for the disk. Losing one only costs another run.
pub(super) fn write(file: &Path, content: &impl Serialize) -> Result<()> {
    Ok(write_cache(file, record::write(content).as_bytes())?)
}

/// The records of `folder`, in descending order of name.
pub(super) fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        entries.filter(|file| file.extension().is_some_and(|kind| kind == "json")).collect();
    files.sort_by(|a, b| b.cmp(a));
    files
}

/// Removes all but the first [`KEPT`] records. One that cannot be removed does no harm.
pub(super) fn drop_old(newest_first: &[PathBuf]) {
    newest_first.iter().skip(KEPT).for_each(|file| drop(fs::remove_file(file)));
}
