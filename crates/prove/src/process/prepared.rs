//! A command that is ready to start, in a sandbox or not.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempPath;

/// A command to run. It is made from a plain [`Command`], or by a sandbox.
pub struct Prepared {
    /// The command as it was asked for.
    pub(super) asked: Command,
    /// What is started in its place.
    pub(super) wrapped: Option<io::Result<Wrapped>>,
}

/// A command that starts another one in a sandbox.
pub(crate) struct Wrapped {
    pub(crate) command: Command,
    /// A file that is gone once the inner command has started.
    pub(crate) marker: TempPath,
    /// A file that the sandbox cannot protect, and the content that it must have afterwards.
    pub(crate) restored: Option<(PathBuf, Vec<u8>)>,
}

impl Prepared {
    pub(crate) fn wrapped(wrapped: io::Result<Wrapped>, asked: Command) -> Self {
        Self { asked, wrapped: Some(wrapped) }
    }
}

impl From<Command> for Prepared {
    fn from(asked: Command) -> Self {
        Self { asked, wrapped: None }
    }
}

/// Makes `path` a plain file with `content`, whatever is there now.
pub(super) fn restore(path: &Path, content: &[u8]) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_file() && fs::read(path).is_ok_and(|now| now == content) => {
            return Ok(());
        }
        Ok(found) if found.is_dir() => fs::remove_dir_all(path)?,
        Ok(_) => fs::remove_file(path)?,
        Err(_) => {}
    }
    File::create_new(path)?.write_all(content)
}
