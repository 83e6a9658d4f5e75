//! The files of a commit, the index or the work tree, as one kind of snapshot.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use accord_formats::RepoPath;
use accord_gate::{Content, ReadError, Snapshot};
use accord_os::executable_bit;
use git2::{ObjectType, Oid};

use crate::disk::read_file;
use crate::repo::{Entry, Mode};
use crate::{Error, Repo, Result};

/// The files of one state of the repository: a git tree, and for the work tree also the paths whose
/// content is read from disk.
#[derive(Clone)]
pub struct Files<'r> {
    repo: &'r Repo,
    pub(crate) tree: Option<Oid>,
    /// Paths whose content is not the tree's, and whether a file is there.
    pub(crate) on_disk: BTreeMap<RepoPath, bool>,
    ignored: BTreeSet<RepoPath>,
}

impl<'r> Files<'r> {
    /// The files of `commit`.
    pub fn of_commit(repo: &'r Repo, commit: Oid) -> Result<Self> {
        Ok(Self::of_tree(repo, Some(repo.tree_of(commit)?)))
    }

    pub(crate) fn of_tree(repo: &'r Repo, tree: Option<Oid>) -> Self {
        Self { repo, tree, on_disk: BTreeMap::new(), ignored: BTreeSet::new() }
    }

    /// The files of a tree that no commit has. `None` if git has pruned it.
    pub fn of_loose_tree(repo: &'r Repo, tree: Oid) -> Option<Self> {
        repo.has_object(tree).then(|| Self::of_tree(repo, Some(tree)))
    }

    /// The staged files. Git writes the tree, since libgit2 cannot read a sparse or split index.
    pub fn of_index(repo: &'r Repo) -> Result<Self> {
        Ok(Self::of_tree(repo, Some(repo.staged_tree()?)))
    }

    /// The files on disk, with untracked ones and without ignored ones. `head` is the commit that
    /// is checked out.
    pub fn of_work_tree(repo: &'r Repo, head: Option<Oid>) -> Result<Self> {
        let mut files =
            head.map_or(Ok(Self::of_tree(repo, None)), |commit| Self::of_commit(repo, commit))?;
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--untracked-files=all",
            "--no-renames",
            "--ignore-submodules=all",
        ];
        for record in repo.git_records(&status)? {
            // An entry that ends in `/` is another repository.
            let Some((code, path)) = record.split_at_checked(3).filter(|_| !record.ends_with('/'))
            else {
                continue;
            };
            let is_there = !matches!(code, " D " | "D  " | "MD " | "AD " | "TD " | "DD ");
            *files.on_disk.entry(RepoPath::listed(path)).or_default() |= is_there;
        }
        Ok(files)
    }

    /// Adds `paths`, which git ignores, and reads them from disk from now on.
    pub fn add_ignored(&mut self, paths: impl IntoIterator<Item = RepoPath>) {
        self.ignored.extend(paths);
        self.on_disk.extend(self.ignored.iter().map(|path| (path.clone(), true)));
    }

    /// The ID of the tree object for `folder`. It does not reflect files that are read from disk.
    pub fn folder_id(&self, folder: &RepoPath) -> Result<Option<Oid>> {
        match self.repo.entry(self.tree, folder)? {
            Some(Entry { mode: Mode::Link, .. }) => Err(Error::new(
                format!(
                    "{folder} is a symbolic link or lies in a submodule, so its documents cannot \
                     be judged"
                ),
                "make it a plain folder, or point `[paths]` in accord.toml at one",
            )),
            entry => Ok(entry.filter(|entry| entry.mode == Mode::Folder).map(|entry| entry.id)),
        }
    }

    /// The files below `folder` in the tree object, with their blob IDs.
    pub fn blobs(&self, folder: &RepoPath) -> Result<Vec<(RepoPath, Oid)>> {
        let all = self.repo.diff(folder, None, self.folder_id(folder)?)?;
        Ok(all.into_iter().filter_map(|(path, entry)| Some((path, entry?.id))).collect())
    }

    /// Whether the disk may have a file below `folder` that this snapshot lacks. This is much
    /// faster than asking git, which first reads its whole index.
    pub fn may_miss_files_on_disk(&self, folder: &RepoPath) -> Result<bool> {
        let Some(top) = self.repo.work_tree() else { return Ok(false) };
        if self.on_disk.iter().any(|(path, is_there)| !is_there && path.is_within(folder)) {
            return Ok(true);
        }
        let id = match self.repo.entry(self.tree, folder)? {
            Some(Entry { mode: Mode::Folder, id }) => id,
            _ => return Ok(true),
        };
        let mut pending = vec![(top.join(folder.as_str()), id)];
        while let Some((folder, id)) = pending.pop() {
            let Ok(listing) = fs::read_dir(folder) else { return Ok(true) };
            let tree = self.repo.tree(Some(id))?;
            // The disk lists them in no order, and a bisection for each would take most of the time.
            let places: HashMap<_, _> = (0..tree.len()).map(|at| (tree.key(at), at)).collect();
            for found in listing {
                let Ok((found, kind)) = found.and_then(|it| it.file_type().map(|kind| (it, kind)))
                else {
                    return Ok(true);
                };
                match places.get(&(found.file_name().as_encoded_bytes(), kind.is_dir())) {
                    Some(&at) if kind.is_dir() => pending.push((found.path(), tree.entry(at)?.id)),
                    Some(_) => {}
                    None => return Ok(true),
                }
            }
        }
        Ok(false)
    }

    /// Separates the tree object from the paths that are read from disk in its place.
    pub fn split(&self) -> (Self, impl Iterator<Item = &RepoPath>) {
        (Self::of_tree(self.repo, self.tree), self.on_disk.keys())
    }

    /// The paths that differ from `base`, in order.
    pub fn changed_from(&self, base: &Self) -> Result<Vec<RepoPath>> {
        let in_trees = self.repo.diff(&RepoPath::default(), base.tree, self.tree)?;
        let mut changed: Vec<RepoPath> = in_trees.into_iter().map(|(path, _)| path).collect();
        changed.retain(|path| !self.on_disk.contains_key(path));
        for path in self.on_disk.keys() {
            changed.extend((!self.same_at(base, path)?).then(|| path.clone()));
        }
        changed.sort();
        changed.dedup();
        Ok(changed)
    }

    /// Whether the file at `path` has the executable bit.
    pub fn is_executable(&self, repo: &Repo, path: &RepoPath) -> Result<bool> {
        let top = repo.work_tree().filter(|_| self.on_disk.contains_key(path));
        Ok(match top.and_then(|top| executable_bit(&top.join(path.as_str()))) {
            Some(bit) => bit,
            None => repo.entry(self.tree, path)?.is_some_and(|it| it.mode == Mode::Executable),
        })
    }

    /// The tree object's entry for `path`, unless it is a folder.
    pub(crate) fn file_entry(&self, path: &RepoPath) -> Result<Option<Entry>> {
        Ok(self.repo.entry(self.tree, path)?.filter(|entry| entry.mode != Mode::Folder))
    }

    /// Whether `path` has the content that it has in the tree object of `other`.
    pub fn same_at(&self, other: &Self, path: &RepoPath) -> Result<bool> {
        Ok(match (self.on_disk.get(path), other.file_entry(path)?, self.repo.work_tree()) {
            (Some(true), Some(theirs), Some(top)) => {
                let ours =
                    Oid::hash_file_ext(ObjectType::Blob, top.join(path.as_str()), self.repo.format);
                theirs.mode != Mode::Link && ours.is_ok_and(|id| id == theirs.id)
            }
            (Some(is_there), theirs, _) => !is_there && theirs.is_none(),
            (None, theirs, _) => self.file_entry(path)? == theirs,
        })
    }
}

impl Snapshot for Files<'_> {
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError> {
        Ok(match (self.on_disk.get(path), self.repo.work_tree()) {
            (Some(true), Some(top)) => read_file(top, path, limit)?,
            (Some(_), _) => None,
            (None, _) => match self.repo.entry(self.tree, path)? {
                None | Some(Entry { mode: Mode::Folder, .. }) => None,
                Some(Entry { mode: Mode::Link, .. }) => Some(Content::Link),
                Some(Entry { id, .. }) => Some(self.repo.blob(id, limit)?),
            },
        })
    }

    fn has(&self, path: &RepoPath) -> Result<bool, ReadError> {
        if self.on_disk.contains_key(path) {
            return Ok(self.read(path, 0)?.is_some());
        }
        Ok(self.file_entry(path)?.is_some())
    }

    fn is_ignored(&self, path: &RepoPath) -> bool {
        self.ignored.contains(path)
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError> {
        let in_tree = self.blobs(folder)?.into_iter().map(|(path, _)| path);
        let mut paths: Vec<RepoPath> =
            in_tree.filter(|path| !self.on_disk.contains_key(path)).collect();
        paths.extend(
            self.on_disk
                .iter()
                .filter(|(path, there)| **there && path.is_within(folder))
                .map(|(path, _)| path.clone()),
        );
        paths.sort();
        Ok(paths)
    }
}
