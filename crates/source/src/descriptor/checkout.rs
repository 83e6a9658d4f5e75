//! The files of a project, as a descriptor sees them.

use crate::path::RepoPath;

/// Gives a file's text, which is empty if the file is absent or unreadable.
pub type Read<'a> = &'a dyn Fn(&RepoPath) -> String;

/// A project's files. The caller does the reading, so descriptors stay free of I/O.
#[derive(Clone, Copy)]
pub struct Checkout<'a> {
    /// The paths of the files, sorted.
    pub files: &'a [RepoPath],
    /// Reads one of them.
    pub read: Read<'a>,
}

impl<'a> Checkout<'a> {
    /// The files below `folder`, at any depth.
    pub(crate) fn below(&self, folder: &RepoPath) -> &'a [RepoPath] {
        let start = folder.join("");
        let rest = &self.files[self.files.partition_point(|file| *file < start)..];
        &rest[..rest.partition_point(|file| file.as_str().starts_with(start.as_str()))]
    }

    /// Whether `folder` has a file called `name`.
    pub fn has(&self, folder: &RepoPath, name: &str) -> bool {
        self.files.binary_search(&folder.join(name)).is_ok()
    }

    /// The text of the file `name` in `folder`.
    pub(crate) fn text(&self, folder: &RepoPath, name: &str) -> String {
        (self.read)(&folder.join(name))
    }
}
