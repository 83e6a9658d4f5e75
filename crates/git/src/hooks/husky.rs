//! Where a project keeps husky's scripts, and putting accord in them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::managers::{Manager, add_call, remove_call};
use super::script::ScriptWriter;
use super::{Hook, Outcome, lefthook};
use crate::{Repo, Result};

/// The hooks of ours that husky can start.
const HOOKS: [Hook; 2] = [Hook::PreMergeCommit, Hook::PrePush];

/// The folder of the project's husky scripts, also before `npm install` has set husky up.
/// `hooks_folder` is the one that git would use without accord.
pub(super) fn scripts_folder(top: &Path, hooks_folder: &Path) -> Option<PathBuf> {
    if Manager::is_husky_folder(hooks_folder) {
        return hooks_folder.parent().map(Path::to_owned);
    }
    let usual = top.join(".husky");
    let is_prepared = || {
        let text = fs::read_to_string(top.join("package.json")).ok()?;
        let package: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        let words = package["scripts"]["prepare"].as_str()?.split_whitespace();
        Some(words.eq(["husky"]))
    };
    // With another manager's settings, these are left over from before it.
    let is_replaced =
        top.join(".pre-commit-config.yaml").exists() || lefthook::Settings::read(top).is_written();
    let is_coming = !is_replaced && (usual.is_dir() || is_prepared() == Some(true));
    (hooks_folder == usual || is_coming).then_some(usual)
}

pub(super) fn script(folder: &Path, hook: Hook) -> PathBuf {
    folder.join(hook.name())
}

/// Adds our call to husky's scripts, which brings the gate to other clones. This clone is gated
/// without it.
pub(super) fn install(
    repo: &Repo,
    folder: &Path,
    writer: &ScriptWriter<'_>,
    outcome: &mut Outcome,
) {
    for hook in HOOKS {
        let added = add_call(repo, &script(folder, hook), hook, writer, outcome);
        outcome.note_for_other_clones(added);
    }
}

pub(super) fn uninstall(repo: &Repo, folder: &Path, outcome: &mut Outcome) -> Result<()> {
    HOOKS.into_iter().try_for_each(|hook| remove_call(repo, &script(folder, hook), outcome))
}
