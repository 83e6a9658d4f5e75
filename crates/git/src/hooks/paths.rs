//! Where the hooks, and the files that they need, lie in the git directory.

use std::path::{Path, PathBuf};

use super::Hook;
use crate::{Repo, Result};

/// The copy of accord that the hooks run.
pub fn binary(repo: &Repo) -> PathBuf {
    repo.state_dir().join("bin").join(format!("accord{}", std::env::consts::EXE_SUFFIX))
}

/// Whether that copy is there and can be run.
pub fn has_binary(repo: &Repo) -> bool {
    let path = binary(repo);
    accord_os::is_executable(&path) && path.metadata().is_ok_and(|file| file.len() > 0)
}

/// The folder of the entry scripts, which git's config and the hook managers call.
pub(super) fn entries(repo: &Repo) -> PathBuf {
    repo.common_dir().join("accord-hooks")
}

/// The entry script for `hook`.
pub(super) fn entry(repo: &Repo, hook: Hook) -> PathBuf {
    entries(repo).join(hook.name())
}

/// Git's hooks folder when `core.hooksPath` is not set.
pub(super) fn usual_folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join("hooks")
}

/// The folder in which git looks for hooks, when run in `work_tree`.
pub(super) fn active_folder(repo: &Repo, work_tree: Option<&Path>) -> Result<PathBuf> {
    let start = work_tree.unwrap_or(repo.git_dir());
    // Not made absolute by git, which fails for a folder that does not exist.
    Ok(start.join(repo.git(&[
        "-C",
        &start.to_string_lossy(),
        "rev-parse",
        "--git-path",
        "hooks",
    ])?))
}
