//! Reading blobs and trees by ID, and comparing two trees.

use std::cmp::Ordering;
use std::sync::Arc;

use accord_formats::RepoPath;
use accord_gate::Content;
use accord_parallel::{self as parallel, lock};
use git2::{ErrorCode, ObjectFormat, Odb, Oid};

use super::tree::{Entry, Mode, Tree, order};
use crate::{Error, Repo, Result};

/// Inflating a tree of this size takes several times as long as starting a thread.
const LARGE_TREE_BYTES: usize = 128 << 10;

impl Repo {
    /// Reads an object. If a partial clone lacks it, git is made to fetch it first.
    fn read_or_fetch<T>(
        &self,
        id: Oid,
        read: impl Fn(&Odb<'_>) -> Result<T, git2::Error>,
    ) -> Result<T> {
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
                        .caused_by(failure)
                })?;
                Ok(read()?)
            }
            other => Ok(other?),
        }
    }

    /// Whether the repository has the object `id`. It fetches nothing.
    pub(crate) fn has_object(&self, id: Oid) -> bool {
        self.objects.with(|objects| Ok(objects.odb()?.exists(id))).unwrap_or_default()
    }

    /// The content of a blob, unless it has more than `limit` bytes.
    pub(crate) fn blob(&self, id: Oid, limit: u64) -> Result<Content> {
        self.read_or_fetch(id, |odb| {
            Ok(match odb.read_header(id)?.0 as u64 {
                size if size > limit => Content::TooLarge(size),
                _ => Content::Bytes(odb.read(id)?.data().to_vec()),
            })
        })
    }

    /// The tree with this ID, which is read only once. `None` gives the empty tree.
    pub(crate) fn tree(&self, id: Option<Oid>) -> Result<Arc<Tree>> {
        let Some(id) = id else { return Ok(Arc::default()) };
        let slot = Arc::clone(lock(&self.trees).entry(id).or_default());
        let mut known = lock(&slot);
        if let Some(known) = &*known {
            return Ok(Arc::clone(known));
        }
        let bytes = self.read_or_fetch(id, |odb| Ok(odb.read(id)?.data().to_vec()))?;
        let tree = Tree::parse(bytes, if self.format == ObjectFormat::Sha256 { 32 } else { 20 });
        let tree =
            tree.ok_or_else(|| Error::new(format!("the tree {id} is corrupt"), "run `git fsck`"))?;
        Ok(Arc::clone(known.insert(Arc::new(tree))))
    }

    /// Two versions of a folder. Large ones are most of a gate's time, and are read side by side.
    fn both_trees(&self, old: Option<Oid>, new: Option<Oid>) -> Result<(Arc<Tree>, Arc<Tree>)> {
        let is_unread = |id: &Oid| !lock(&self.trees).contains_key(id);
        let (old, new) = match old.filter(is_unread).zip(new.filter(is_unread)) {
            Some((id, _))
                if self.read_or_fetch(id, |odb| odb.read_header(id))?.0 > LARGE_TREE_BYTES =>
            {
                parallel::both(|| self.tree(old), || self.tree(new))
            }
            _ => (self.tree(old), self.tree(new)),
        };
        Ok((old?, new?))
    }

    /// The entry at `path` below the tree `root`, or the link or submodule that the path leads
    /// through.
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
