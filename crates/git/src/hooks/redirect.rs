//! Hooks in a folder that is not ours to write: shared between repositories, or in the work tree,
//! where the change being judged could delete them.
//!
//! This repository's `core.hooksPath` then points at a folder of ours, whose scripts run the
//! hooks of the earlier one.

use std::path::Path;

use super::shim::{BESIDE_HOOKS, Shim, opening, quoted};
use super::{Hook, Outcome, own_folder};
use crate::{Repo, Result};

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

/// Whether the repository's setting names our folder, here or where the repository lay before.
fn points_at_us(repo: &Repo) -> Result<bool> {
    Ok(local(repo, HOOKS_PATH)?.is_some_and(|path| Path::new(&path).ends_with("accord-hooks")))
}

pub(super) fn install(
    repo: &Repo,
    active: &Path,
    hooks: &[Hook],
    shim: &Shim<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let ours = own_folder(repo);
    let earlier = if points_at_us(repo)? {
        local(repo, FORWARD_TO)?
    } else {
        // A relative path stays so: it means each work tree's own folder.
        let configured = repo.git_optional(&["config", "--type=path", "--get", HOOKS_PATH])?;
        let earlier = configured.unwrap_or_else(|| active.to_string_lossy().into_owned());
        set(repo, FORWARD_TO, &earlier)?;
        if let Some(own) = local(repo, HOOKS_PATH)? {
            set(repo, RESTORE, &own)?;
        }
        outcome.notes.push(format!(
            "git took its hooks from {earlier}, which accord leaves untouched; this repository's {HOOKS_PATH} now \
             points at {}, which runs them too",
            ours.display()
        ));
        Some(earlier)
    };
    let earlier =
        earlier.unwrap_or_else(|| repo.common_dir().join("hooks").to_string_lossy().into_owned());
    let previous = |name: &str| quoted(&format!("{}/{name}", earlier.trim_end_matches('/')));
    let on_disk = repo.work_tree().unwrap_or(repo.git_dir()).join(&earlier);
    for name in USUAL.into_iter().chain(RARE.into_iter().filter(|name| on_disk.join(name).exists()))
    {
        let is_gate = hooks.iter().any(|hook| hook.name() == name) || is_gate(&ours.join(name));
        if !is_gate {
            outcome.write_script(
                &ours.join(name),
                shim.scripts.forward.replace("@PREVIOUS@", &previous(name)).as_bytes(),
            )?;
        }
    }
    for &hook in hooks {
        outcome.write_script(
            &ours.join(hook.name()),
            &shim.render(hook, BESIDE_HOOKS, &previous(hook.name())),
        )?;
    }
    if active != ours {
        set(repo, HOOKS_PATH, &ours.to_string_lossy())?;
        outcome.changed = true;
    }
    Ok(())
}

/// Whether `path` is a shim that runs the gate, and not one that only forwards.
pub(super) fn is_gate(path: &Path) -> bool {
    super::shim::is_ours(path) && opening(path).contains("\nhook=")
}

pub(super) fn uninstall(repo: &Repo, outcome: &mut Outcome) -> Result<()> {
    if points_at_us(repo)? {
        match local(repo, RESTORE)? {
            Some(own) => set(repo, HOOKS_PATH, &own)?,
            None => drop(repo.git(&["config", "--local", "--unset", HOOKS_PATH])?),
        }
        outcome.changed = true;
        outcome.notes.push(format!("{HOOKS_PATH} is as it was before"));
    }
    for key in [FORWARD_TO, RESTORE] {
        if local(repo, key)?.is_some() {
            repo.git(&["config", "--local", "--unset", key])?;
        }
    }
    Ok(())
}
