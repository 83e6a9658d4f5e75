//! Blobs and trees by ID.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use accord_formats::RepoPath;
use accord_gate::Content;
use accord_gate::parallel::{self, lock};
use git2::{ErrorCode, ObjectFormat, Odb, Oid};

use crate::{Error, Repo, Result};

/// Inflating a tree of this size takes several times as long as starting a thread.
const LARGE_TREE_BYTES: usize = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Folder,
    File,
    Executable,
    /// A symbolic link or a submodule.
    Link,
}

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

/// A thread that wants a tree which another is reading waits for it.
pub(crate) type KnownTree = Arc<Mutex<Option<Arc<Tree>>>>;

impl Tree {
    fn parse(bytes: Vec<u8>, id_length: usize) -> Option<Self> {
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

    fn len(&self) -> usize {
        self.names.len()
    }

    fn key(&self, index: usize) -> (&[u8], bool) {
        let (mode, name) = &self.names[index];
        (&self.bytes[name.clone()], *mode == Mode::Folder)
    }

    /// The entry's mode and ID as bytes, which are cheaper to compare than to convert.
    fn raw(&self, index: usize) -> (Mode, &[u8]) {
        let (mode, name) = &self.names[index];
        (*mode, &self.bytes[name.end + 1..name.end + 1 + self.id_length])
    }

    fn entry(&self, index: usize) -> Result<Entry> {
        let (mode, id) = self.raw(index);
        Ok(Entry { mode, id: Oid::from_bytes(id)? })
    }

    fn name(&self, index: usize) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.key(index).0)
    }

    /// What has this name.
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

/// Git sorts a folder as if its name ended in `/`.
fn order((a, a_is_folder): (&[u8], bool), (b, b_is_folder): (&[u8], bool)) -> Ordering {
    let shared = a.len().min(b.len());
    let next =
        |name: &[u8], is_folder: bool| name.get(shared).copied().or(is_folder.then_some(b'/'));
    a[..shared].cmp(&b[..shared]).then_with(|| next(a, a_is_folder).cmp(&next(b, b_is_folder)))
}

impl Repo {
    /// In a partial clone an object may be yet to come; git fetches it when asked.
    fn fetching<T>(&self, id: Oid, read: impl Fn(&Odb<'_>) -> Result<T, git2::Error>) -> Result<T> {
        let read = || self.objects.with(|objects| read(&objects.odb()?));
        match read() {
            Err(error) if error.code() == ErrorCode::NotFound => {
                self.git(&["cat-file", "-t", &id.to_string()]).map_err(|failure| {
                    let message = format!(
                        "an object is missing here, as in a partial clone that cannot reach its \
                         remote: {}",
                        failure.message
                    );
                    Error::new(message, "check that `git fetch` works, or run `git fsck`")
                })?;
                Ok(read()?)
            }
            other => Ok(other?),
        }
    }

    pub(crate) fn blob(&self, id: Oid, limit: u64) -> Result<Content> {
        self.fetching(id, |odb| {
            Ok(match odb.read_header(id)?.0 as u64 {
                size if size > limit => Content::TooLarge(size),
                _ => Content::Bytes(odb.read(id)?.data().to_vec()),
            })
        })
    }

    /// `None` stands for the empty tree.
    pub(crate) fn tree(&self, id: Option<Oid>) -> Result<Arc<Tree>> {
        let Some(id) = id else { return Ok(Arc::default()) };
        let slot = Arc::clone(lock(&self.trees).entry(id).or_default());
        let mut known = lock(&slot);
        if let Some(known) = &*known {
            return Ok(Arc::clone(known));
        }
        let bytes = self.fetching(id, |odb| Ok(odb.read(id)?.data().to_vec()))?;
        let tree = Tree::parse(bytes, if self.format == ObjectFormat::Sha256 { 32 } else { 20 });
        let tree =
            tree.ok_or_else(|| Error::new(format!("the tree {id} is corrupt"), "run `git fsck`"))?;
        Ok(Arc::clone(known.insert(Arc::new(tree))))
    }

    /// Two versions of a folder. Large ones are most of a gate's time, and are read side by side.
    fn both_trees(&self, old: Option<Oid>, new: Option<Oid>) -> Result<(Arc<Tree>, Arc<Tree>)> {
        let is_unread = |id: &Oid| !lock(&self.trees).contains_key(id);
        let (old, new) = match old.filter(is_unread).zip(new.filter(is_unread)) {
            Some((id, _)) if self.fetching(id, |odb| odb.read_header(id))?.0 > LARGE_TREE_BYTES => {
                parallel::both(|| self.tree(old), || self.tree(new))
            }
            _ => (self.tree(old), self.tree(new)),
        };
        Ok((old?, new?))
    }

    /// What is at `path`, or the link that stands in the way.
    pub(crate) fn entry(&self, root: Option<Oid>, path: &RepoPath) -> Result<Option<Entry>> {
        let mut found = root.map(|id| Entry { mode: Mode::Folder, id });
        for name in path.parts() {
            found = match found {
                Some(Entry { mode: Mode::Folder, id }) => self.tree(Some(id))?.get(name)?,
                Some(Entry { mode: Mode::Link, .. }) => break,
                _ => None,
            };
        }
        Ok(found)
    }

    /// The files below `folder` that differ between two trees, each with its new entry.
    /// With no old tree, that is every file.
    pub(crate) fn diff(
        &self,
        folder: &RepoPath,
        old: Option<Oid>,
        new: Option<Oid>,
    ) -> Result<Vec<(RepoPath, Option<Entry>)>> {
        let mut changed = Vec::new();
        let mut pending = vec![(folder.clone(), old, new)];
        while let Some((folder, old, new)) = pending.pop() {
            if old == new {
                continue;
            }
            let (old, new) = self.both_trees(old, new)?;
            let mut left = 0;
            let mut right = 0;
            while left < old.len() || right < new.len() {
                let side = match (left < old.len(), right < new.len()) {
                    (true, true) => order(old.key(left), new.key(right)),
                    (true, false) => Ordering::Less,
                    _ => Ordering::Greater,
                };
                if side.is_ne() || old.raw(left) != new.raw(right) {
                    let before = side.is_le().then(|| old.entry(left)).transpose()?;
                    let after = side.is_ge().then(|| new.entry(right)).transpose()?;
                    let path =
                        folder.join(&if side.is_le() { old.name(left) } else { new.name(right) });
                    if before.or(after).is_some_and(|entry| entry.mode == Mode::Folder) {
                        pending.push((
                            path,
                            before.map(|entry| entry.id),
                            after.map(|entry| entry.id),
                        ));
                    } else {
                        changed.push((path, after));
                    }
                }
                left += usize::from(side.is_le());
                right += usize::from(side.is_ge());
            }
        }
        changed.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(changed)
    }
}
