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
    pub(crate) kept: Option<KeptFile>,
}

/// A file that the sandbox cannot protect, and that is put back when the command has ended.
pub(crate) struct KeptFile {
    pub(super) path: PathBuf,
    pub(super) text: String,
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

impl KeptFile {
    /// The file at `path` as it is now. `None` if there is none.
    pub(crate) fn read(path: &Path) -> Option<Self> {
        Some(Self { path: path.to_owned(), text: fs::read_to_string(path).ok()? })
    }

    /// Makes it a plain file with its text again, whatever is there now.
    pub(super) fn restore(&self) -> io::Result<()> {
        let Self { path, text } = self;
        match path.symlink_metadata() {
            Ok(found)
                if found.is_file() && fs::read(path).is_ok_and(|it| it == text.as_bytes()) =>
            {
                return Ok(());
            }
            Ok(found) if found.is_dir() => fs::remove_dir_all(path)?,
            Ok(_) => fs::remove_file(path)?,
            Err(_) => {}
        }
        File::create_new(path)?.write_all(text.as_bytes())
    }
}
