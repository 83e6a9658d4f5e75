//! Writing and removing hook files, with a record of what changed.

use std::fs;
use std::path::Path;

use crate::disk::write_executable;
use crate::{Error, Result, write_atomically};

/// What an installation or removal did.
#[derive(Default)]
pub struct Outcome {
    /// Whether any file or setting was changed.
    pub changed: bool,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

impl Outcome {
    /// Writes a script unless it is there already.
    pub(super) fn write_script(&mut self, path: &Path, content: &[u8]) -> Result<()> {
        if !accord_os::is_executable(path) || fs::read(path).ok().as_deref() != Some(content) {
            write_executable(path, content)?;
            self.changed = true;
        }
        Ok(())
    }

    pub(super) fn write_file(&mut self, path: &Path, content: &str) -> Result<()> {
        if fs::read(path).ok().as_deref() != Some(content.as_bytes()) {
            write_atomically(path, content.as_bytes())?;
            self.changed = true;
        }
        Ok(())
    }

    /// Turns a failed edit of a manager's settings into a note. Use it where only other clones
    /// depend on that edit.
    pub(super) fn note_for_other_clones(&mut self, edit: Result<()>) {
        if let Err(Error { message, help, .. }) = edit {
            self.notes
                .push(format!("this clone is gated, but others may not be: {message}; {help}"));
        }
    }

    pub(super) fn remove(&mut self, path: &Path) -> Result<()> {
        let removed = if path.is_dir() && !path.is_symlink() {
            fs::remove_dir_all(path)
        } else {
            fs::remove_file(path)
        };
        match removed {
            Ok(()) => self.changed = true,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            Err(error) => return Err(Error::io("remove", path, error)),
        }
        Ok(())
    }
}
