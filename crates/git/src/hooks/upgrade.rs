//! Upgrading hooks that were installed in format 1.
//!
//! That format replaced the repository's own `core.hooksPath` with the full path of `accord-hooks`,
//! and kept its forwarding scripts there.

use std::fs;
use std::path::Path;

use super::paths::{entries, entry};
use super::script::is_ours;
use super::{Hook, Outcome, chain, configured, redirect};
use crate::{Error, Repo, Result};

const HOOKS_PATH: &str = "core.hooksPath";
const FORWARD_TO: &str = "accord.forwardHooksTo";
/// This repository's own `core.hooksPath` from before, if it had one.
const RESTORE: &str = "accord.restoreHooksPath";

/// Gives the user's setting back, and leaves only our entry scripts in `accord-hooks`.
pub(super) fn undo_first_format(repo: &Repo, outcome: &mut Outcome) -> Result<()> {
    let own = repo.local_setting(HOOKS_PATH)?;
    if own.is_some_and(|path| Path::new(&path).ends_with("accord-hooks")) {
        repo.set_local(HOOKS_PATH, repo.local_setting(RESTORE)?.as_deref())?;
        outcome.changed = true;
    }
    [FORWARD_TO, RESTORE].into_iter().try_for_each(|key| repo.set_local(key, None))?;

    let config = repo.common_dir().join(configured::FILE);
    let folder = redirect::folder(repo);
    for file in fs::read_dir(entries(repo)).into_iter().flatten().flatten() {
        let path = file.path();
        if is_ours(&path) {
            if !Hook::ALL.iter().any(|hook| path == entry(repo, *hook)) {
                outcome.remove(&path)?;
            }
        } else if path != config && !file.file_name().to_string_lossy().starts_with(".accord-") {
            // Another tool followed `core.hooksPath` here.
            fs::create_dir_all(&folder).map_err(|error| Error::io("create", &folder, error))?;
            chain::rename(&path, &folder.join(file.file_name()))?;
        }
    }
    Ok(())
}
