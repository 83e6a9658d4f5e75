//! Completing the clone that a CI job starts with.

use git2::Oid;

use crate::{Repo, Result};

impl Repo {
    /// Makes `refs/remotes/{remote}/` the branches of `source`, with their whole history. Call it
    /// before [`Repo::branches`], which remembers its answer.
    pub fn fetch_branches(&self, source: &str, remote: &str) -> Result<()> {
        let flags: &[&str] =
            if self.is_shallow() { &["--prune", "--unshallow"] } else { &["--prune"] };
        self.fetch(flags, source, &format!("+refs/heads/*:refs/remotes/{remote}/*"))
    }

    /// For a commit that no branch leads to.
    pub fn fetch_commit(&self, source: &str, commit: Oid) -> Result<()> {
        self.fetch(&[], source, &commit.to_string())
    }

    fn fetch(&self, flags: &[&str], source: &str, wanted: &str) -> Result<()> {
        let plain = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
        let args = [&plain, flags, &["--", source, wanted]].concat();
        self.git_with(("GIT_TERMINAL_PROMPT", "0".as_ref()), &args).map(drop)
    }
}
