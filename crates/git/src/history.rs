//! The commits of a change, as the rules see them.

use accord_formats::RepoPath;
use accord_gate::{History, ReadError, Written};

use crate::{CommitInfo, Files, Repo};

/// Commits, newest first.
pub struct Commits<'r>(pub &'r Repo, pub Vec<CommitInfo>);

impl History for Commits<'_> {
    fn written(&self, folder: &RepoPath) -> Result<Vec<Written<'_>>, ReadError> {
        let Self(repo, commits) = self;
        let mut written = Vec::new();
        for commit in commits.iter().rev() {
            let files = Files::of_commit(repo, commit.id)?;
            let mut paths = None;
            // Where a shallow clone ends, a commit's parents are not there.
            for parent in commit.parents.iter().filter(|parent| repo.has_commit(**parent)) {
                let differing = files.changed_within(folder, &Files::of_commit(repo, *parent)?)?;
                let paths = paths.get_or_insert_with(|| differing.clone());
                paths.retain(|path| differing.binary_search(path).is_ok());
            }
            if let Some(paths) = paths.filter(|paths| !paths.is_empty()) {
                written.push(Written {
                    commit: commit.id.to_string(),
                    files: Box::new(files),
                    paths,
                });
            }
        }
        Ok(written)
    }
}
