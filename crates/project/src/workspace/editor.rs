//! [`Editor`]: the only way that actions change files of the work tree.

use std::path::PathBuf;

use accord_formats::config::Config;
use accord_formats::{MAX_DOCUMENT_BYTES, RepoPath, Text};
use accord_gate::{Content, Document, Format, Layout, Snapshot};
use accord_git::{Disk, replace_in_work_tree, write_in_work_tree};

use super::batch;
use super::lock::WorkTreeLock;
use crate::{Error, Project, Result};

/// The work tree, locked against other accord processes for as long as this lives.
pub(crate) struct Editor {
    pub(crate) disk: Disk,
    /// The work tree's own `accord.toml`, which says where and how to write. It judges nothing.
    pub(crate) settings: Config,
    pub(crate) layout: Layout,
    git_dir: PathBuf,
    _lock: WorkTreeLock,
}

impl Project {
    /// Replaces or creates a document of the work tree.
    pub fn write(&self, path: &RepoPath, content: &str) -> Result<()> {
        self.editor()?.write(path, content)
    }

    /// Puts back the files of a command that was killed between two of them.
    pub fn undo_unfinished_write(&self) -> Result<()> {
        let _lock = WorkTreeLock::take(self.repo.git_dir())?;
        batch::undo_unfinished(self, &Disk(self.top()?.to_owned()))
    }

    /// Locks the work tree for editing.
    pub(crate) fn editor(&self) -> Result<Editor> {
        let disk = Disk(self.top()?.to_owned());
        let git_dir = self.repo.git_dir().to_owned();
        let _lock = WorkTreeLock::take(&git_dir)?;
        // Before the settings are read, since they may be among what is put back.
        batch::undo_unfinished(self, &disk)?;
        let (_, settings, layout) = self.on_disk()?;
        Ok(Editor { disk, settings, layout, git_dir, _lock })
    }
}

impl Editor {
    /// Where `path` is on disk. A symbolic link on the way is an error.
    fn writable(&self, path: &RepoPath) -> Result<PathBuf> {
        if matches!(self.disk.read(path, 0)?, Some(Content::Link)) {
            let message = format!("{path} is, or lies behind, a symbolic link");
            return Err(Error::invalid(
                message,
                "accord writes only to plain files and folders of the repository",
            ));
        }
        Ok(self.disk.0.join(path.as_str()))
    }

    /// Replaces or creates one file.
    pub(crate) fn write(&self, path: &RepoPath, content: &str) -> Result<()> {
        require_readable(path, content)?;
        log::debug!("writing {path}");
        Ok(write_in_work_tree(&self.git_dir, &self.writable(path)?, content.as_bytes())?)
    }

    /// Writes all of `files` or none.
    pub(crate) fn write_together(&self, files: &[(RepoPath, impl AsRef<[u8]>)]) -> Result<()> {
        self.write_and_delete(files, &[])
    }

    /// As [`Editor::write_together`], and deletes `removed` in the same step.
    pub(crate) fn write_and_delete(
        &self,
        files: &[(RepoPath, impl AsRef<[u8]>)],
        removed: &[RepoPath],
    ) -> Result<()> {
        let mut paths = files.iter().map(|(path, _)| path).chain(removed);
        paths.try_for_each(|path| self.writable(path).map(drop))?;
        batch::write(&self.git_dir, &self.disk, files, removed)
    }

    /// As [`Editor::write_together`], but never over an existing file.
    pub(crate) fn create(&self, files: &[(RepoPath, String)]) -> Result<()> {
        self.require_creatable(files).and_then(|()| self.write_together(files))
    }

    /// Fails if [`Editor::create`] would refuse one of `files`.
    pub(crate) fn require_creatable(&self, files: &[(RepoPath, String)]) -> Result<()> {
        for (path, content) in files {
            require_readable(path, content)?;
            if self.writable(path)?.exists() {
                return Err(Error::refused(
                    format!("{path} already exists, and accord never overwrites"),
                    "choose another title or task ID, or edit that file",
                ));
            }
        }
        Ok(())
    }

    /// Writes `edited` in place of `old`, if it is well formed and `intended` accepts what it
    /// parses to.
    pub(crate) fn save<T: Format>(
        &self,
        old: &Document<T>,
        edited: Text,
        intended: impl Fn(&T) -> bool,
    ) -> Result<Document<T>> {
        let new = Document::<T>::new(&old.path, edited);
        if new.is_malformed() && old.is_malformed() {
            return Err(malformed(old));
        }
        if new.is_malformed() || !intended(&new.parsed) {
            let message =
                format!("{} would not read back as intended, so it was left as it is", old.path);
            return Err(
                Error::refused(message, "make this edit by hand").with_findings(new.findings())
            );
        }
        if new.text.as_str() != old.text.as_str() {
            self.replace(&new.path, old.text.as_str(), new.text.as_str())?;
        }
        Ok(new)
    }

    /// Writes `new`, unless someone has saved the file since `old` was read from it.
    pub(crate) fn replace(&self, path: &RepoPath, old: &str, new: &str) -> Result<()> {
        require_readable(path, new)?;
        let file = self.writable(path)?;
        if replace_in_work_tree(&self.git_dir, &file, old.as_bytes(), new.as_bytes())? {
            log::debug!("replaced {path}");
            return Ok(());
        }
        let message = format!("{path} was edited while this command ran, and that edit is kept");
        Err(Error::refused(message, "give the command again"))
    }
}

/// Fails if the file would be too large for accord to read again.
fn require_readable(path: &RepoPath, content: &str) -> Result<()> {
    if content.len() as u64 <= MAX_DOCUMENT_BYTES {
        return Ok(());
    }
    let message =
        format!("this would take {path} past 4 MiB, where accord could not read it again");
    Err(Error::refused(message, "shorten the text, or split the work into smaller parts"))
}

/// The error for a document that must be fixed before it can be edited.
pub(crate) fn malformed<T: Format>(document: &Document<T>) -> Error {
    Error::refused(
        format!("{} is malformed; nothing was changed", document.path),
        "fix it, then try again",
    )
    .with_findings(document.findings())
}
