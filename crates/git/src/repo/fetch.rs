//! Fetching what a CI job's shallow clone lacks.

use git2::Oid;

use crate::{Repo, Result};

impl Repo {
    /// Fetches all branches of `source`, with their whole history, to `refs/remotes/{remote}/`.
    /// Call it before [`Repo::branches`], which caches its answer.
    pub fn fetch_branches(&self, source: &str, remote: &str) -> Result<()> {
        let flags: &[&str] =
            if self.is_shallow() { &["--prune", "--unshallow"] } else { &["--prune"] };
        self.fetch(flags, source, &format!("+refs/heads/*:refs/remotes/{remote}/*"))
    }

    /// Fetches one commit by its ID, for when no branch leads to it.
    pub fn fetch_commit(&self, source: &str, commit: Oid) -> Result<()> {
        self.fetch(&[], source, &commit.to_string())
    }

    fn fetch(&self, flags: &[&str], source: &str, wanted: &str) -> Result<()> {
        let plain = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
        let args = [&plain, flags, &["--", source, wanted]].concat();
        self.git_without_prompt(&args)
    }
}
