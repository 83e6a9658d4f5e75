//! Git's tree object: the listing of one folder.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use git2::Oid;

use crate::Result;

/// What kind of thing a tree's entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Folder,
    File,
    Executable,
    /// A symbolic link or a submodule.
    Link,
}

/// A file, folder or link in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) mode: Mode,
    pub(crate) id: Oid,
}

/// A tree object, kept as its bytes: a folder of thousands of tasks is read on every push, and
/// libgit2 neither caches a tree of that size nor skips equal subtrees in a diff.
#[derive(Default)]
pub(crate) struct Tree {
    bytes: Vec<u8>,
    names: Vec<(Mode, Range<usize>)>,
    id_length: usize,
}

/// A tree's place in the cache. A thread that wants a tree which another is reading waits for it.
pub(crate) type CachedTree = Arc<Mutex<Option<Arc<Tree>>>>;

impl Tree {
    /// `None` if the bytes are no well-formed, sorted tree.
    pub(super) fn parse(bytes: Vec<u8>, id_length: usize) -> Option<Self> {
        let mut names = Vec::with_capacity(bytes.len() / 40);
        let mut at = 0;
        while at < bytes.len() {
            let space = at + bytes[at..].iter().position(|byte| *byte == b' ')?;
            let end = space + memchr::memchr(0, &bytes[space..])?;
            let mode = match &bytes[at..space] {
                b"40000" | b"040000" => Mode::Folder,
                b"120000" | b"160000" => Mode::Link,
                b"100755" => Mode::Executable,
                _ => Mode::File,
            };
            names.push((mode, space + 1..end));
            at = end + 1 + id_length;
        }
        let tree = Self { bytes, names, id_length };
        // Lookups bisect, so in an unsorted tree a document could pass for absent.
        let sorted =
            || (1..tree.len()).all(|index| order(tree.key(index - 1), tree.key(index)).is_lt());
        (at == tree.bytes.len() && sorted()).then_some(tree)
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    /// What the entry is sorted by: its name, and whether it is a folder.
    pub(crate) fn key(&self, index: usize) -> (&[u8], bool) {
        let (mode, name) = &self.names[index];
        (&self.bytes[name.clone()], *mode == Mode::Folder)
    }

    /// The entry's mode and ID as bytes, which are cheaper to compare than to convert.
    pub(super) fn raw(&self, index: usize) -> (Mode, &[u8]) {
        let (mode, name) = &self.names[index];
        (*mode, &self.bytes[name.end + 1..name.end + 1 + self.id_length])
    }

    pub(crate) fn entry(&self, index: usize) -> Result<Entry> {
        let (mode, id) = self.raw(index);
        Ok(Entry { mode, id: Oid::from_bytes(id)? })
    }

    pub(super) fn name(&self, index: usize) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.key(index).0)
    }

    /// The entry called `name`.
    pub(crate) fn get(&self, name: &str) -> Result<Option<Entry>> {
        self.find(name).map(|index| self.entry(index)).transpose()
    }

    fn find(&self, name: &str) -> Option<usize> {
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return (0..self.len()).find(|&index| self.name(index) == name);
        }
        [false, true].into_iter().find_map(|is_folder| {
            let compare = |(mode, known): &(Mode, Range<usize>)| {
                order(
                    (&self.bytes[known.clone()], *mode == Mode::Folder),
                    (name.as_bytes(), is_folder),
                )
            };
            self.names.binary_search_by(compare).ok()
        })
    }
}

/// Git's order of entries, in which a folder sorts as if its name ended in `/`.
pub(super) fn order((a, a_is_folder): (&[u8], bool), (b, b_is_folder): (&[u8], bool)) -> Ordering {
    let shared = a.len().min(b.len());
    let next =
        |name: &[u8], is_folder: bool| name.get(shared).copied().or(is_folder.then_some(b'/'));
    a[..shared].cmp(&b[..shared]).then_with(|| next(a, a_is_folder).cmp(&next(b, b_is_folder)))
}
