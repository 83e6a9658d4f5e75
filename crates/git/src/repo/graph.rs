//! Commits and their ancestry.
//!
//! libgit2 answers without starting a process. It does not know where a shallow clone is cut, so
//! when it fails git is asked.

use accord_parallel::lock;
use git2::Oid;

use crate::{Error, Repo, Result};

/// What a commit object says.
pub struct CommitInfo {
    /// The commit's ID.
    pub id: Oid,
    pub(crate) tree: Oid,
    /// The parents, in order. A merge has several.
    pub parents: Vec<Oid>,
    /// The whole commit message.
    pub message: String,
    /// The author's name.
    pub author: String,
    /// The author date, in seconds since 1970.
    pub authored_at: i64,
}

impl Repo {
    fn read_commit<T>(&self, id: Oid, read: impl FnOnce(&git2::Commit<'_>) -> T) -> Result<T> {
        self.objects.with(|objects| Ok(read(&objects.find_commit(id)?))).map_err(|error| {
            if error.code() == git2::ErrorCode::NotFound && self.is_shallow() {
                let message =
                    format!("commit {id} is needed, and this shallow clone ends before it");
                Error::new(message, "run `git fetch --unshallow`").caused_by(error)
            } else {
                error.into()
            }
        })
    }

    /// Reads the commit `id`.
    pub fn commit(&self, id: Oid) -> Result<CommitInfo> {
        self.read_commit(id, |commit| {
            let author = commit.author();
            CommitInfo {
                id,
                tree: commit.tree_id(),
                parents: commit.parent_ids().collect(),
                message: String::from_utf8_lossy(commit.message_bytes()).into_owned(),
                author: String::from_utf8_lossy(author.name_bytes()).into_owned(),
                authored_at: author.when().seconds(),
            }
        })
    }

    /// The ID of the commit's root tree.
    pub fn tree_of(&self, commit: Oid) -> Result<Oid> {
        self.read_commit(commit, |commit| commit.tree_id())
    }

    /// Whether the repository has the commit `id`.
    pub fn has_commit(&self, id: Oid) -> bool {
        self.read_commit(id, |_| ()).is_ok()
    }

    /// The commit whose ID is `hex` or begins with it. A name such as `HEAD` is no ID.
    pub fn commit_with_id(&self, hex: &str) -> Result<Option<Oid>> {
        if hex.len() < 7 || !hex.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(None);
        }
        let [found] = self.resolve([hex])?;
        Ok(found.filter(|id| id.to_string().starts_with(&hex.to_ascii_lowercase())))
    }

    /// Whether this is a shallow clone, which lacks older commits.
    pub fn is_shallow(&self) -> bool {
        self.common_dir().join("shallow").exists()
    }

    /// The best common ancestor of two commits. `None` if their histories are unrelated, or a
    /// shallow clone ends first.
    pub fn merge_base(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        if let Some(known) = lock(&self.merge_bases).get(&(one, other)) {
            return Ok(Some(*known));
        }
        let base = self.find_merge_base(one, other)?;
        lock(&self.merge_bases).extend(base.map(|base| ((one, other), base)));
        Ok(base)
    }

    fn find_merge_base(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        if let Ok(base) = self.objects.with(|objects| objects.merge_base(one, other)) {
            return Ok(Some(base));
        }
        let base = self.git_optional(&["merge-base", &one.to_string(), &other.to_string()])?;
        Ok(base.and_then(|hex| self.parse_oid(&hex)))
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn contains(&self, tip: Oid, commit: Oid) -> Result<bool> {
        Ok(tip == commit || self.merge_base(tip, commit)? == Some(commit))
    }

    /// The newest commit that `branch` itself has pointed to and `head` contains. Unlike a merge
    /// base, it is never a commit from the middle of a merged feature, which the gate never judged.
    pub fn fork_point(&self, branch: Oid, head: Oid) -> Result<Option<Oid>> {
        match self.merge_base(branch, head)? {
            Some(base) if base != branch => {}
            base => return Ok(base),
        }
        let unshared = self.git(&[
            "rev-list",
            "--first-parent",
            "--parents",
            &branch.to_string(),
            &format!("^{head}"),
        ])?;
        Ok(unshared.lines().last().and_then(|line| self.parse_oid(line.split(' ').nth(1)?)))
    }

    /// The commits that `tips` have and `known` lack, newest first.
    pub(crate) fn commits_between(&self, known: &[Oid], tips: &[Oid]) -> Result<Vec<CommitInfo>> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let walk = |objects: &git2::Repository| -> Result<Vec<Oid>, git2::Error> {
            let mut walk = objects.revwalk()?;
            walk.set_sorting(git2::Sort::TOPOLOGICAL)?;
            tips.iter().try_for_each(|tip| walk.push(*tip))?;
            known.iter().try_for_each(|id| walk.hide(*id))?;
            walk.collect()
        };
        let ids = match self.objects.with(walk) {
            Ok(ids) => ids,
            Err(_) => {
                let range =
                    tips.iter().map(Oid::to_string).chain(known.iter().map(|id| format!("^{id}")));
                let args: Vec<String> = ["rev-list", "--topo-order"]
                    .map(String::from)
                    .into_iter()
                    .chain(range)
                    .collect();
                self.git_ids(&args)?
            }
        };
        ids.into_iter().map(|id| self.commit(id)).collect()
    }
}
