//! Hooks in a folder that is not ours to write: shared between repositories, or in the work tree,
//! where the change being judged could delete them.
//!
//! This repository's `core.hooksPath` then points at a folder of ours, whose scripts run the
//! hooks of the earlier one.

use std::fs;
use std::path::{Path, PathBuf};

use super::managers::Manager;
use super::shim::{BESIDE_HOOKS, Shim, is_gate, is_ours, quoted};
use super::{Hook, Outcome, own_folder};
use crate::{Error, Repo, Result};

const HOOKS_PATH: &str = "core.hooksPath";
/// The folder that git used before.
const FORWARD_TO: &str = "accord.forwardHooksTo";
/// This repository's own `core.hooksPath` from before, if it had one.
const RESTORE: &str = "accord.restoreHooksPath";

/// Forwarded even if absent today, since a tracked folder may gain them.
const USUAL: [&str; 14] = [
    "applypatch-msg",
    "pre-applypatch",
    "post-applypatch",
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-rebase",
    "post-checkout",
    "post-merge",
    "post-rewrite",
    "pre-auto-gc",
    "pre-merge-commit",
    "pre-push",
];
/// Forwarded only if present: these run often, or change what git does by being there.
const RARE: [&str; 9] = [
    "reference-transaction",
    "post-index-change",
    "sendemail-validate",
    "pre-receive",
    "update",
    "proc-receive",
    "post-receive",
    "post-update",
    "push-to-checkout",
];

fn local(repo: &Repo, key: &str) -> Result<Option<String>> {
    repo.git_optional(&["config", "--local", "--get", key])
}

fn set(repo: &Repo, key: &str, value: &str) -> Result<()> {
    repo.git(&["config", "--local", "--", key, value]).map(drop)
}

fn unset(repo: &Repo, key: &str) -> Result<()> {
    if local(repo, key)?.is_some() {
        repo.git(&["config", "--local", "--unset", key])?;
    }
    Ok(())
}

/// Whether `path` names our folder, here or where the repository lay before.
fn is_our_folder(path: &str) -> bool {
    Path::new(path).ends_with("accord-hooks")
}

fn points_at_us(repo: &Repo) -> Result<bool> {
    Ok(local(repo, HOOKS_PATH)?.is_some_and(|path| is_our_folder(&path)))
}

/// The folder that git would use without accord. A relative path stays so: it means each work
/// tree's own folder.
fn earlier_folder(repo: &Repo) -> Result<String> {
    let all =
        repo.git_optional(&["config", "--show-scope", "--type=path", "--get-all", HOOKS_PATH])?;
    let all = all.unwrap_or_default();
    let mut settings = all.lines().filter_map(|line| line.split_once('\t'));
    let last = settings.rfind(|(_, path)| !is_our_folder(path));
    if let Some((scope @ ("worktree" | "command"), path)) = last {
        return Err(Error::new(
            format!(
                "{HOOKS_PATH} is set to {path} for this {scope} alone, so git would not run \
                 accord's hooks"
            ),
            "move that setting to the repository's config, or unset it; `git config --show-origin \
             core.hooksPath` says where it is",
        ));
    }
    let was_local = points_at_us(repo)? && local(repo, RESTORE)?.is_some();
    let recorded = if was_local { local(repo, FORWARD_TO)? } else { None };
    Ok(recorded
        .or(last.map(|(_, path)| path.to_owned()))
        .unwrap_or_else(|| repo.common_dir().join("hooks").to_string_lossy().into_owned()))
}

/// Where our script for the hook `name` goes. `None` if another tool, which followed
/// `core.hooksPath` into our folder, has put a hook there.
fn slot(ours: &Path, name: &str) -> Option<PathBuf> {
    let mut path = ours.join(name);
    if Manager::owning(&path) == Some(Manager::PreCommit) {
        path.add_extension("legacy");
    }
    (path.symlink_metadata().is_err() || is_ours(&path)).then_some(path)
}

pub(super) fn install(
    repo: &Repo,
    active: &Path,
    hooks: &[Hook],
    shim: &Shim<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let (ours, earlier) = (own_folder(repo), earlier_folder(repo)?);
    let previous = |name: &str| quoted(&format!("{}/{name}", earlier.trim_end_matches('/')));
    for &hook in hooks {
        let path = slot(&ours, hook.name()).ok_or_else(|| {
            Error::new(
                format!("another {hook} hook has taken accord's place in {}", ours.display()),
                format!("move it to {earlier}, whose hooks accord runs, and install again"),
            )
        })?;
        outcome.write_script(&path, &shim.render(hook, BESIDE_HOOKS, &previous(hook.name())))?;
    }
    let on_disk = repo.work_tree().unwrap_or(repo.git_dir()).join(&earlier);
    for name in USUAL.into_iter().chain(RARE.into_iter().filter(|name| on_disk.join(name).exists()))
    {
        if let Some(path) = slot(&ours, name).filter(|path| !is_gate(path)) {
            let script = shim.scripts.forward.replace("@PREVIOUS@", &previous(name));
            outcome.write_script(&path, script.as_bytes())?;
        }
    }
    if !points_at_us(repo)? {
        match local(repo, HOOKS_PATH)? {
            Some(own) => set(repo, RESTORE, &own)?,
            None => unset(repo, RESTORE)?,
        }
        outcome.notes.push(format!(
            "git took its hooks from {earlier}, which accord leaves untouched; this repository's \
             {HOOKS_PATH} now points at {}, which runs them too",
            ours.display()
        ));
    }
    if local(repo, FORWARD_TO)?.as_ref() != Some(&earlier) {
        set(repo, FORWARD_TO, &earlier)?;
    }
    if active != ours {
        set(repo, HOOKS_PATH, &ours.to_string_lossy())?;
        outcome.changed = true;
    }
    Ok(())
}

/// Empties our folder of our own scripts, and keeps what other tools have put there.
pub(super) fn remove_folder(repo: &Repo, outcome: &mut Outcome) -> Result<()> {
    let ours = own_folder(repo);
    for entry in fs::read_dir(&ours).into_iter().flatten().flatten() {
        if is_ours(&entry.path()) {
            outcome.remove(&entry.path())?;
        }
    }
    if fs::remove_dir(&ours).is_err() && ours.exists() {
        outcome.notes.push(format!(
            "{} holds hooks that are not accord's, which git no longer runs; install them again",
            ours.display()
        ));
    }
    Ok(())
}

pub(super) fn uninstall(repo: &Repo, outcome: &mut Outcome) -> Result<()> {
    if points_at_us(repo)? {
        match local(repo, RESTORE)? {
            Some(own) => set(repo, HOOKS_PATH, &own)?,
            None => unset(repo, HOOKS_PATH)?,
        }
        outcome.changed = true;
        outcome.notes.push(format!("{HOOKS_PATH} is as it was before"));
    }
    [FORWARD_TO, RESTORE].into_iter().try_for_each(|key| unset(repo, key))
}
