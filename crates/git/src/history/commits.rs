//! The commits of a change, as the rules see them.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use accord_formats::RepoPath;
use accord_gate::{Commit, CommitChanges, History, NamedBranch, ReadError};
use accord_parallel as parallel;
use git2::Oid;

use crate::{CommitInfo, Files, Repo};

/// A range of commits, which the gate reads as a [`History`].
pub struct Commits<'r> {
    repo: &'r Repo,
    newest_first: Vec<CommitInfo>,
    trees: HashMap<Oid, Oid>,
    reads_branches: bool,
    written: OnceLock<Result<Vec<Written<'r>>, ReadError>>,
}

/// What one commit changed in the whole repository.
struct Written<'r> {
    commit: Oid,
    files: Files<'r>,
    before: Files<'r>,
    paths: Vec<RepoPath>,
}

impl<'r> Commits<'r> {
    /// The commits that `tips` have and `known` lack.
    pub fn between(repo: &'r Repo, known: &[Oid], tips: &[Oid]) -> crate::Result<Self> {
        let newest_first = repo.commits_between(known, tips)?;
        let trees = newest_first.iter().map(|commit| (commit.id, commit.tree)).collect();
        Ok(Self { repo, newest_first, trees, reads_branches: false, written: OnceLock::new() })
    }

    /// Lets the gate read the repository's other branches too, of which there may be thousands.
    pub fn with_branches(self, reads_branches: bool) -> Self {
        Self { reads_branches, ..self }
    }

    /// Each commit's message and whether it is a merge, newest first.
    pub fn summaries(&self) -> Vec<Commit> {
        let summary = |commit: &CommitInfo| Commit {
            is_merge: commit.parents.len() > 1,
            message: commit.message.clone(),
        };
        self.newest_first.iter().map(summary).collect()
    }

    /// The files of `parent`. `None` where a shallow clone ends before it.
    fn files_of(&self, parent: Oid) -> Option<Files<'r>> {
        let tree = self.trees.get(&parent).copied().or_else(|| self.repo.tree_of(parent).ok())?;
        Some(Files::of_tree(self.repo, Some(tree)))
    }

    /// The files in which `commit` differs from all of its parents, and the first of those parents.
    fn written_by(&self, commit: &CommitInfo) -> crate::Result<Option<Written<'r>>> {
        let files = Files::of_tree(self.repo, Some(commit.tree));
        let mut parents = commit.parents.iter().filter_map(|parent| self.files_of(*parent));
        let Some(before) = parents.next() else { return Ok(None) };
        let mut paths = files.changed_from(&before)?;
        for parent in parents {
            let differing = files.changed_from(&parent)?;
            paths.retain(|path| differing.binary_search(path).is_ok());
        }
        Ok(Some(Written { commit: commit.id, files, before, paths }))
    }

    /// What each commit wrote, oldest first. Several rules ask, so it is read once.
    fn written(&self) -> Result<&[Written<'r>], ReadError> {
        let read = || {
            let oldest_first = Vec::from_iter(self.newest_first.iter().rev());
            Ok(parallel::each(&oldest_first, |commit| self.written_by(commit))?.flatten().collect())
        };
        self.written.get_or_init(read).as_deref().map_err(ReadError::clone)
    }
}

impl History for Commits<'_> {
    fn commits_touching(&self, folders: &[&RepoPath]) -> Result<Vec<CommitChanges<'_>>, ReadError> {
        let is_below = |path: &&RepoPath| folders.iter().any(|it| path.name_within(it).is_some());
        let touching = self.written()?.iter().filter_map(|written| {
            let paths = Vec::from_iter(written.paths.iter().filter(is_below).cloned());
            (!paths.is_empty()).then(|| CommitChanges {
                commit: written.commit.to_string(),
                files: Box::new(written.files.clone()),
                before: Box::new(written.before.clone()),
                paths,
            })
        });
        Ok(touching.collect())
    }

    fn other_branches(&self) -> Result<Vec<NamedBranch<'_>>, ReadError> {
        let all = if self.reads_branches { self.repo.branches()? } else { &[] };
        let mut seen: HashSet<Oid> = self.trees.keys().copied().collect();
        let others = all.iter().filter(|branch| seen.insert(branch.tip));
        Ok(others
            .filter_map(|it| Some((it.label(), Box::new(self.files_of(it.tip)?) as _)))
            .collect())
    }

    fn changed_between(&self, old: &str, new: &str) -> Result<Option<Vec<RepoPath>>, ReadError> {
        let repo = self.repo;
        let (Some(old), Some(new)) = (repo.commit_with_id(old)?, repo.commit_with_id(new)?) else {
            return Ok(None);
        };
        Ok(Some(Files::of_commit(repo, new)?.changed_from(&Files::of_commit(repo, old)?)?))
    }
}
