//! Which git command is moving a branch. No hook is told; it shows in what git leaves around.

use git2::Oid;

use crate::{CommitInfo, Repo, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `git commit`, with or without `--amend`, and nothing else in progress.
    Commit,
    /// A merge commit, by `git merge` or by the commit that ends a conflict.
    Merge,
    /// The commit after `git merge --squash`, with the commits that it gathers, newest first.
    Squash(Vec<Oid>),
    FastForward,
    /// The end of a rebase of the branch itself, onto this commit.
    Rebase(Option<Oid>),
    CherryPick,
    Patch,
    /// A revert, a reset, `branch -f`, a fetch into the branch, and all else.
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

    /// What is moving `branch` to `new`, asked from within the reference-transaction hook.
    pub fn operation(&self, branch: &str, new: &CommitInfo) -> Result<Operation> {
        let read = |name: &str| std::fs::read_to_string(self.git_dir().join(name)).ok();
        let has = |name: &str| self.git_dir().join(name).exists();
        if let Some(folder) = ["rebase-merge", "rebase-apply"]
            .into_iter()
            .find(|folder| has(&format!("{folder}/onto")))
        {
            let is_own = read(&format!("{folder}/head-name"))
                .is_some_and(|name| name.trim() == format!("refs/heads/{branch}"));
            let onto = read(&format!("{folder}/onto")).and_then(|hex| self.parse_oid(hex.trim()));
            return Ok(Operation::Rebase(onto.filter(|_| is_own)));
        }
        if self.work_tree().is_none() || self.current_branch()?.as_deref() != Some(branch) {
            return Ok(Operation::Other);
        }
        let [picked] = self.resolve(["CHERRY_PICK_HEAD"])?;
        let is_new_commit = self.is_being_committed(new)?;
        Ok(match read("SQUASH_MSG") {
            _ if self.merging().iter().any(|(id, _)| *id == new.id) => Operation::FastForward,
            _ if has("MERGE_HEAD") => Operation::Merge,
            _ if picked.is_some() => Operation::CherryPick,
            _ if has("rebase-apply") => Operation::Patch,
            Some(message) if is_new_commit => Operation::Squash(
                message
                    .lines()
                    .filter_map(|line| self.parse_oid(line.strip_prefix("commit ")?))
                    .collect(),
            ),
            // `cherry-pick --no-commit` and `revert` leave their message here.
            _ if is_new_commit && !has("MERGE_MSG") => Operation::Commit,
            _ => Operation::Other,
        })
    }

    /// Whether git still shows `operation` as unfinished. One that leaves no mark always might be.
    pub fn is_in_progress(&self, operation: &Operation) -> Result<bool> {
        let has = |name: &str| self.git_dir().join(name).exists();
        Ok(match operation {
            Operation::Merge => has("MERGE_HEAD"),
            Operation::Squash(_) => has("SQUASH_MSG"),
            Operation::Rebase(_) | Operation::Patch => has("rebase-merge") || has("rebase-apply"),
            Operation::CherryPick => self.resolve(["CHERRY_PICK_HEAD"])?[0].is_some(),
            Operation::Commit | Operation::FastForward | Operation::Other => true,
        })
    }

    /// `git commit` gives its hooks the new commit's author date, and no branch has the commit yet.
    fn is_being_committed(&self, new: &CommitInfo) -> Result<bool> {
        let dated = std::env::var("GIT_AUTHOR_DATE")
            .is_ok_and(|date| date.starts_with(&format!("@{} ", new.authored_at)));
        Ok(dated && !self.branches()?.iter().any(|branch| branch.tip == new.id))
    }
}
