//! Reading and moving refs.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::command::Checkout;
use crate::Result;
use crate::command::GitOptions;

/// Git holds a lock for a moment. A lock that is this old has outlived its process.
const STALE_LOCK: Duration = Duration::from_secs(3);
const LOCK_POLL: Duration = Duration::from_millis(50);

impl Checkout<'_> {
    /// The commit that is checked out. It fails before the first commit.
    pub fn head(self) -> Result<String> {
        self.git(&["rev-parse", "--verify", "HEAD^{commit}"])
    }

    /// The branch that is checked out. `None` if `HEAD` is detached.
    pub fn current_branch(self) -> Result<Option<String>> {
        Ok(Some(self.git(&["branch", "--show-current"])?).filter(|name| !name.is_empty()))
    }

    /// What the ref with the full name `name` points to. `None` if there is no such ref.
    pub fn read_ref(self, name: &str) -> Result<Option<String>> {
        let options = GitOptions { may_say_no: true, ..GitOptions::default() };
        let id = self.git_with(options, &["rev-parse", "--verify", "-q", name])?;
        Ok(Some(id).filter(|id| !id.is_empty()))
    }

    /// The full names of the refs in `folder`, such as `refs/tags`.
    pub fn refs_in(self, folder: &str) -> Result<Vec<String>> {
        let names = self.git(&["for-each-ref", "--format=%(refname)", folder])?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    /// Each ref in `folder`, by its name within it, with what it points to.
    pub fn tips_in(self, folder: &str) -> Result<Vec<(String, String)>> {
        let listed = self.git(&["for-each-ref", "--format=%(objectname) %(refname)", folder])?;
        let tip = |line: &str| {
            let (id, name) = line.split_once(' ')?;
            Some((name.strip_prefix(folder)?.strip_prefix('/')?.to_owned(), id.to_owned()))
        };
        Ok(listed.lines().filter_map(tip).collect())
    }

    /// Creates or moves a ref. With `HEAD` it moves the branch, and changes no file.
    pub fn set_ref(self, name: &str, commit: &str) -> Result<()> {
        self.git(&["update-ref", name, commit]).map(drop)
    }

    /// Moves `branch` from `old` to `new`, with `reason` in its reflog. The user's hooks run.
    pub fn move_branch(self, branch: &str, old: &str, new: &str, reason: &str) -> Result<()> {
        let name = format!("refs/heads/{branch}");
        let options = GitOptions { with_hooks: true, ..GitOptions::default() };
        self.git_with(options, &["update-ref", "-m", reason, &name, new, old]).map(drop)
    }

    /// Waits for git's locks on the index, `HEAD` and `refs`, and removes those of a killed git.
    pub fn clear_stale_locks(self, refs: &[&str]) -> Result<()> {
        let locks = ["index", "HEAD"].iter().chain(refs).map(|name| format!("{name}.lock"));
        let mut args = vec!["rev-parse".to_owned(), "--path-format=absolute".to_owned()];
        args.extend(locks.flat_map(|lock| ["--git-path".to_owned(), lock]));
        for lock in self.git(&args)?.lines().map(Path::new) {
            while let Ok(modified) = lock.metadata().and_then(|file| file.modified()) {
                if modified.elapsed().unwrap_or(STALE_LOCK) >= STALE_LOCK {
                    // If it cannot be removed, the next git command names it.
                    let _ = fs::remove_file(lock);
                    break;
                }
                std::thread::sleep(LOCK_POLL);
            }
        }
        Ok(())
    }
}
