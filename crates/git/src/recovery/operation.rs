//! Telling which git command is moving a branch. Git does not tell its hooks, so this is read from
//! the files and variables that each command leaves.

use git2::Oid;

use crate::{CommitInfo, Repo, Result};

/// A git command that moves a branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `git commit`, with or without `--amend`, and nothing else in progress.
    Commit,
    /// A merge commit, by `git merge` or by the commit that ends a conflict.
    Merge,
    /// The commit after `git merge --squash`, with the commits that it gathers, newest first.
    Squash(Vec<Oid>),
    /// A fast-forward, by `git merge` or `git pull`.
    FastForward,
    /// The end of a rebase of the branch itself, onto this commit.
    Rebase(Option<Oid>),
    /// The end of `git rebase --apply` of this branch, which git cannot abort at that point.
    RebaseByPatches(String),
    /// `git cherry-pick`.
    CherryPick,
    /// `git am`.
    Patch,
    /// `git reset`, which has changed the index and no file.
    MixedReset,
    /// `branch -f`, a fetch into the branch, and all else that leaves this work tree alone.
    RefOnly,
    /// A revert, another reset, `checkout -B`, and all else that may have changed files.
    Other,
}

impl Repo {
    /// The commits that `git merge` or `git pull` is merging, each with the name it was given.
    pub fn merging(&self) -> Vec<(Oid, String)> {
        let head = |(key, name): (std::ffi::OsString, std::ffi::OsString)| {
            let id = self.parse_oid(key.to_str()?.strip_prefix("GITHEAD_")?)?;
            Some((id, name.to_string_lossy().into_owned()))
        };
        std::env::vars_os().filter_map(head).collect()
    }

    /// The command that is moving `branch` to `new`. Call it from the reference-transaction hook.
    pub fn operation(&self, branch: &str, new: &CommitInfo) -> Result<Operation> {
        let read = |name: &str| std::fs::read_to_string(self.git_dir().join(name)).ok();
        let has = |name: &str| self.git_dir().join(name).exists();
        let lists_branch = |name: &str| {
            let full = format!("refs/heads/{branch}");
            read(name).is_some_and(|refs| refs.lines().any(|line| line == full))
        };
        for folder in ["rebase-merge", "rebase-apply"] {
            if lists_branch(&format!("{folder}/head-name")) {
                let onto = read(&format!("{folder}/onto"));
                return Ok(Operation::Rebase(onto.and_then(|hex| self.parse_oid(hex.trim()))));
            }
        }
        if lists_branch("rebase-merge/update-refs") {
            return Ok(Operation::Rebase(None));
        }
        if self.work_tree().is_none() {
            return Ok(Operation::RefOnly);
        }
        if has("rebase-apply/rebasing") && !has("rebase-apply/head-name") {
            return Ok(Operation::RebaseByPatches(branch.to_owned()));
        }
        if self.current_branch()?.as_deref() != Some(branch) {
            // `checkout -B` brings the files in before it moves the branch and HEAD.
            let is_staged = self.progress_towards(new.id)?.is_all_staged;
            return Ok(if is_staged { Operation::Other } else { Operation::RefOnly });
        }
        let [picked] = self.resolve(["CHERRY_PICK_HEAD"])?;
        let is_new_commit = self.is_being_committed(new)?;
        Ok(match self.squashed() {
            _ if self.merging().iter().any(|(id, _)| *id == new.id) => Operation::FastForward,
            _ if has("MERGE_HEAD") => Operation::Merge,
            _ if picked.is_some() => Operation::CherryPick,
            _ if has("rebase-apply") => Operation::Patch,
            Some(commits) if is_new_commit => Operation::Squash(commits),
            // `cherry-pick --no-commit` and `revert` leave their message here.
            _ if is_new_commit && !has("MERGE_MSG") => Operation::Commit,
            _ if self.progress_towards(new.id)?.is_only_staged => Operation::MixedReset,
            _ => Operation::Other,
        })
    }

    /// The commits that a pending `git merge --squash` gathers, newest first.
    pub fn squashed(&self) -> Option<Vec<Oid>> {
        let message = std::fs::read(self.git_dir().join("SQUASH_MSG")).ok()?;
        let commit = |line: &str| self.parse_oid(line.strip_prefix("commit ")?);
        Some(String::from_utf8_lossy(&message).lines().filter_map(commit).collect())
    }

    /// The commits that `operation` is bringing in. They tell it apart from a later operation of
    /// the same kind.
    pub fn incoming_commits(&self, operation: &Operation) -> Result<Vec<Oid>> {
        let mut commits = Vec::new();
        match operation {
            Operation::Merge => match std::fs::read_to_string(self.git_dir().join("MERGE_HEAD")) {
                Ok(heads) => {
                    for head in heads.lines() {
                        commits.extend(self.resolve([head])?[0]);
                    }
                }
                // pre-merge-commit runs before git writes that file.
                Err(_) => commits.extend(self.merging().into_iter().map(|(commit, _)| commit)),
            },
            Operation::Squash(_) => commits.extend(self.squashed().into_iter().flatten().take(1)),
            Operation::CherryPick => commits.extend(self.resolve(["CHERRY_PICK_HEAD"])?[0]),
            _ => {}
        }
        commits.sort();
        Ok(commits)
    }

    /// Whether git still shows `operation` as unfinished. An operation that leaves no file behind
    /// counts as unfinished until a merge begins.
    pub fn is_in_progress(&self, operation: &Operation) -> Result<bool> {
        let has = |name: &str| self.git_dir().join(name).exists();
        Ok(match operation {
            Operation::Merge => has("MERGE_HEAD"),
            Operation::Squash(_) => has("SQUASH_MSG"),
            Operation::Rebase(_) | Operation::RebaseByPatches(_) | Operation::Patch => {
                has("rebase-merge") || has("rebase-apply")
            }
            Operation::CherryPick => self.resolve(["CHERRY_PICK_HEAD"])?[0].is_some(),
            _ => !has("MERGE_HEAD"),
        })
    }

    /// Whether `git commit` is making `new`. It gives its hooks the new commit's author date, and
    /// no branch has the commit yet.
    fn is_being_committed(&self, new: &CommitInfo) -> Result<bool> {
        let dated = std::env::var("GIT_AUTHOR_DATE")
            .is_ok_and(|date| date.starts_with(&format!("@{} ", new.authored_at)));
        Ok(dated && !self.branches()?.iter().any(|branch| branch.tip == new.id))
    }
}
