//! The commits of a change, as the rules see them.

use accord_formats::RepoPath;
use accord_gate::{History, ReadError, Written, parallel};

use crate::{CommitInfo, Files, Repo};

/// Commits, newest first.
pub struct Commits<'r>(pub &'r Repo, pub Vec<CommitInfo>);

impl<'r> Commits<'r> {
    /// `None` if `commit` has nothing below `folders` that its parents lack.
    fn written_by(
        &self,
        commit: &CommitInfo,
        folders: &[&RepoPath],
    ) -> crate::Result<Option<Written<'r>>> {
        let repo = self.0;
        let files = Files::of_commit(repo, commit.id)?;
        let (mut paths, mut before) = (None, None);
        // Where a shallow clone ends, a commit's parents are not there.
        for parent in commit.parents.iter().filter(|parent| repo.has_commit(**parent)) {
            let (parent, mut differing) = (Files::of_commit(repo, *parent)?, Vec::new());
            for folder in folders {
                differing.extend(files.changed_within(folder, &parent)?);
            }
            differing.sort();
            differing.dedup();
            let paths = paths.get_or_insert_with(|| differing.clone());
            paths.retain(|path| differing.binary_search(path).is_ok());
            before.get_or_insert(parent);
        }
        Ok(paths.filter(|paths| !paths.is_empty()).zip(before).map(|(paths, before)| Written {
            commit: commit.id.to_string(),
            files: Box::new(files),
            before: Box::new(before),
            paths,
        }))
    }
}

impl History for Commits<'_> {
    fn written(&self, folders: &[&RepoPath]) -> Result<Vec<Written<'_>>, ReadError> {
        let oldest_first: Vec<&CommitInfo> = self.1.iter().rev().collect();
        Ok(parallel::each(&oldest_first, |commit| self.written_by(commit, folders))?
            .flatten()
            .collect())
    }

    fn changed_between(&self, old: &str, new: &str) -> Result<Option<Vec<RepoPath>>, ReadError> {
        let repo = self.0;
        let (Some(old), Some(new)) = (repo.commit_with_id(old)?, repo.commit_with_id(new)?) else {
            return Ok(None);
        };
        Ok(Some(Files::of_commit(repo, new)?.changed_from(&Files::of_commit(repo, old)?)?))
    }
}
