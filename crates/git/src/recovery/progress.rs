//! How far a git command has got with bringing a commit's files into the index and the work tree.

use std::collections::BTreeSet;

use git2::Oid;

use crate::{Repo, Result};

/// The state of the files in which a commit differs from HEAD.
pub(super) struct Progress {
    pub(super) is_any_staged: bool,
    pub(super) is_all_staged: bool,
    /// All are staged, and none is on disk.
    pub(super) is_only_staged: bool,
}

impl Repo {
    pub(super) fn progress_towards(&self, commit: Oid) -> Result<Progress> {
        let head = self.head_tree()?;
        let commit = commit.to_string();
        let incoming = self.diff_names(&[&head, &commit])?;
        let unstaged = self.diff_names(&["--cached", &commit])?;
        let is_any_staged = !incoming.is_subset(&unstaged);
        let is_all_staged = is_any_staged && incoming.is_disjoint(&unstaged);
        let mut is_only_staged = false;
        if let Some(top) = self.work_tree().filter(|_| is_all_staged) {
            let unwritten = self.diff_names(&[&commit])?;
            let removed = self.diff_names(&["--diff-filter=D", &head, &commit])?;
            is_only_staged = incoming.iter().all(|path| {
                unwritten.contains(path) || (removed.contains(path) && top.join(path).is_file())
            });
        }
        Ok(Progress { is_any_staged, is_all_staged, is_only_staged })
    }

    /// The paths that `git diff` lists, whatever the user's settings for it.
    pub(super) fn diff_names(&self, sides: &[&str]) -> Result<BTreeSet<String>> {
        let diff = ["-c", "diff.autoRefreshIndex=true", "diff", "-z", "--name-only"];
        let plain = ["--no-renames", "--no-relative", "--ignore-submodules=dirty"];
        Ok(self.git_records(&[&diff, &plain[..], sides, &["--"]].concat())?.into_iter().collect())
    }

    /// HEAD, or the empty tree on a branch with no commit.
    pub(super) fn head_tree(&self) -> Result<String> {
        match self.resolve(["HEAD"])? {
            [Some(head)] => Ok(head.to_string()),
            [None] => {
                Ok(Oid::hash_object_ext(git2::ObjectType::Tree, b"", self.format)?.to_string())
            }
        }
    }
}
