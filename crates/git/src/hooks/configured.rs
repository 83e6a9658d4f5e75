//! Hooks in git's config, which git runs from 2.54 on, whatever becomes of the hooks folder.
//!
//! The scripts in that folder stay, since an older git may use the same clone.

use std::path::Path;

use super::include::{self, quoted};
use super::paths::entry;
use super::script::{ScriptWriter, is_gate};
use super::{Hook, Outcome};
use crate::{Repo, Result};

pub(super) const FILE: &str = "accord-hooks/config";

fn name(hook: Hook) -> String {
    format!("accord-{hook}")
}

/// The names of the hooks that git runs in `folder`. `None` if this git has no config hooks.
fn list(repo: &Repo, folder: &Path, hook: Hook) -> Result<Option<String>> {
    repo.git_answer(&["-C", &folder.to_string_lossy(), "hook", "list", hook.name()])
}

/// Whether this git runs the gate from its config, in `work_tree`.
pub(super) fn runs(repo: &Repo, work_tree: Option<&Path>, hook: Hook) -> Result<bool> {
    if !repo.common_dir().join(FILE).exists() || !is_gate(&entry(repo, hook)) {
        return Ok(false);
    }
    let listed = list(repo, work_tree.unwrap_or(repo.git_dir()), hook)?;
    Ok(listed.is_some_and(|names| names.lines().any(|line| line == name(hook))))
}

/// Adds the hooks to git's config, if this git has config hooks or a newer one has installed them
/// in this clone.
pub(super) fn install(
    repo: &Repo,
    hooks: &[Hook],
    writer: &ScriptWriter<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let file = repo.common_dir().join(FILE);
    if !file.exists() && list(repo, repo.git_dir(), Hook::PrePush)?.is_none() {
        return Ok(());
    }
    let section = |&hook: &Hook| {
        // Git adds the hook's arguments to the last line.
        let command = writer.scripts.configured.trim_end().replace("@HOOK@", hook.name());
        format!("[hook \"{}\"]\n\tevent = {hook}\n\tcommand = {}\n", name(hook), quoted(&command))
    };
    outcome.write_file(&file, &hooks.iter().map(section).collect::<String>())?;
    include::add(repo, FILE, outcome)
}

pub(super) fn uninstall(repo: &Repo, outcome: &mut Outcome) -> Result<()> {
    include::remove(repo, FILE, outcome)?;
    outcome.remove(&repo.common_dir().join(FILE))
}
