//! The commits of a change, as the rules see them.

use std::collections::{HashMap, HashSet};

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
}

impl<'r> Commits<'r> {
    /// The commits that `tips` have and `known` lack.
    pub fn between(repo: &'r Repo, known: &[Oid], tips: &[Oid]) -> crate::Result<Self> {
        let newest_first = repo.commits_between(known, tips)?;
        let trees = newest_first.iter().map(|commit| (commit.id, commit.tree)).collect();
        Ok(Self { repo, newest_first, trees, reads_branches: false })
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

    /// The files below `folders` in which `commit` differs from all of its parents. `None` if there
    /// are none.
    fn written_by(
        &self,
        commit: &CommitInfo,
        folders: &[&RepoPath],
    ) -> crate::Result<Option<CommitChanges<'r>>> {
        let files = Files::of_tree(self.repo, Some(commit.tree));
        let mut paths = None;
        let mut before = None;
        for parent in commit.parents.iter().filter_map(|parent| self.files_of(*parent)) {
            let mut differing = Vec::new();
            for folder in folders {
                differing.extend(files.changed_within(folder, &parent)?);
            }
            differing.sort();
            differing.dedup();
            let paths = paths.get_or_insert_with(|| differing.clone());
            paths.retain(|path| differing.binary_search(path).is_ok());
            before.get_or_insert(parent);
        }
        Ok(paths.filter(|paths| !paths.is_empty()).zip(before).map(|(paths, before)| {
            CommitChanges {
                commit: commit.id.to_string(),
                files: Box::new(files),
                before: Box::new(before),
                paths,
            }
        }))
    }
}

impl History for Commits<'_> {
    fn commits_touching(&self, folders: &[&RepoPath]) -> Result<Vec<CommitChanges<'_>>, ReadError> {
        let oldest_first: Vec<&CommitInfo> = self.newest_first.iter().rev().collect();
        Ok(parallel::each(&oldest_first, |commit| self.written_by(commit, folders))?
            .flatten()
            .collect())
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
