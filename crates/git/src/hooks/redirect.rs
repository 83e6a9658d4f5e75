//! Installing by way of `core.hooksPath`, where the hooks folder is not ours to write to. It may be
//! shared between repositories, or lie in the work tree, where the change being judged could delete
//! our hooks.
//!
//! An included config file points `core.hooksPath` at a folder of ours. Its scripts also run the
//! hooks of the folder that git would use otherwise, which they look up each time.

use std::fs;
use std::path::{Path, PathBuf};

use super::include::{self, quoted};
use super::managers::{Manager, shown};
use super::paths::active_folder;
use super::script::{Place, ScriptWriter, is_gate, is_ours};
use super::{Hook, Outcome, chain, configured};
use crate::{Error, Repo, Result};

const HOOKS_PATH: &str = "core.hooksPath";
const FOLDER: &str = "accord-hooks-path";
const CONFIG: &str = "accord-hooks-path/settings/config";

/// Hooks that always get a forwarding script, since the user may add them later.
const USUAL: [&str; 23] = [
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
    "sendemail-validate",
    "pre-receive",
    "update",
    "post-receive",
    "post-update",
    "p4-changelist",
    "p4-prepare-changelist",
    "p4-post-changelist",
    "p4-pre-submit",
];
/// Hooks that get one only if the user has them. They run often, or change what git does just by
/// existing.
const RARE: [&str; 4] =
    ["reference-transaction", "post-index-change", "proc-receive", "push-to-checkout"];

/// Our folder, to which `core.hooksPath` is pointed.
pub(super) fn folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join(FOLDER)
}

/// The user's own `core.hooksPath`, for all work trees.
pub(super) fn earlier_setting(repo: &Repo) -> Result<Option<String>> {
    let all =
        repo.git_optional(&["config", "--show-scope", "--type=path", "--get-all", HOOKS_PATH])?;
    let all = all.unwrap_or_default();
    let settings = all.lines().filter_map(|line| line.split_once('\t'));
    for (scope, path) in settings.rev().filter(|(_, path)| !path.ends_with(FOLDER)) {
        if !matches!(scope, "worktree" | "command") {
            return Ok(Some(path.to_owned()));
        }
        if !configured::runs(repo, repo.work_tree(), Hook::ReferenceTransaction)? {
            return Err(Error::new(
                format!(
                    "{HOOKS_PATH} is set to {path} for this {scope} alone, so git would not run \
                     accord's hooks"
                ),
                "move that setting to the repository's config, or unset it; `git config \
                 --show-origin core.hooksPath` says where it is",
            ));
        }
    }
    Ok(None)
}

/// Whether a tool has followed `core.hooksPath` into our folder, and put a hook there.
pub(super) fn has_foreign_hooks(repo: &Repo) -> bool {
    let files = fs::read_dir(folder(repo)).into_iter().flatten().flatten();
    files.map(|file| file.path()).any(|path| path.is_file() && !is_ours(&path))
}

/// Where our script for the hook `name` goes. `None` if another tool has put a hook there.
fn script_path(ours: &Path, name: &str) -> Option<PathBuf> {
    let mut path = ours.join(name);
    if Manager::owning(&path) == Some(Manager::PreCommit) {
        path.add_extension("legacy");
    }
    (path.symlink_metadata().is_err() || is_ours(&path)).then_some(path)
}

/// Writes our folder and points git at it. `earlier` is the folder that git would use without
/// accord.
pub(super) fn install(
    repo: &Repo,
    earlier: &Path,
    hooks: &[Hook],
    writer: &ScriptWriter<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let ours = folder(repo);
    for &hook in hooks {
        match script_path(&ours, hook.name()) {
            Some(path) => chain::write_gate(&path, writer.render(hook, Place::Redirect), outcome)?,
            // Its settings call accord.
            None if Manager::owning(&ours.join(hook.name())) == Some(Manager::Lefthook) => {}
            None => {
                return Err(Error::new(
                    format!("another {hook} hook has taken accord's place in {}", ours.display()),
                    format!(
                        "move it to {}, whose hooks accord runs, and install again",
                        shown(repo, earlier)
                    ),
                ));
            }
        }
    }
    for name in USUAL.into_iter().chain(RARE.into_iter().filter(|name| earlier.join(name).exists()))
    {
        if let Some(path) = script_path(&ours, name).filter(|path| !is_gate(path)) {
            outcome.write_script(&path, writer.forward(name).as_bytes())?;
        }
    }
    write_settings(repo, outcome)?;
    let _ = fs::remove_file(ours.join("settings/earlier"));
    if active_folder(repo, None)? != ours {
        // The last setting counts, and another include may have come after ours.
        if !include::remove(repo, CONFIG, outcome)? {
            outcome.notes.push(format!(
                "{HOOKS_PATH} now leads to {}; the hooks in {}, which accord leaves untouched, \
                 run from there",
                shown(repo, &ours),
                shown(repo, earlier)
            ));
        }
        include::add(repo, CONFIG, outcome)?;
    }
    Ok(())
}

/// Writes the config files that set `core.hooksPath`. Only an absolute path works from every work
/// tree, so it is used while the repository is where it was. After a move, a relative one keeps the
/// main work tree gated.
fn write_settings(repo: &Repo, outcome: &mut Outcome) -> Result<()> {
    let ours = folder(repo);
    let common = repo.common_dir();
    let place = common.to_string_lossy();
    let mut pattern = String::new();
    for letter in place.chars() {
        pattern.extend(matches!(letter, '*' | '?' | '[' | '\\').then_some('\\'));
        pattern.push(letter);
    }
    // A linked work tree is better off with the user's own setting than with a path to nowhere.
    let (main_tree, relative) = match repo.work_tree().filter(|_| repo.git_dir() == common) {
        _ if common.ends_with(".git") => ("**/.git", Path::new(".git").join(FOLDER)),
        Some(top) => ("**", relative_to(top, &ours)),
        None => ("**", FOLDER.into()),
    };
    let hooks_path =
        |path: &Path| format!("[core]\n\thooksPath = {}\n", quoted(&path.to_string_lossy()));
    let include_if = |pattern: &str, file: &str| {
        format!("[includeIf {}]\n\tpath = {file}\n", quoted(&format!("gitdir:{pattern}")))
    };
    let config = include_if(main_tree, "relative")
        + &include_if(&pattern, "absolute")
        + &include_if(&format!("{pattern}/worktrees/"), "absolute");
    for (name, text) in [
        ("relative", hooks_path(&relative)),
        ("absolute", hooks_path(&ours)),
        ("config", config),
        ("place", format!("{place}\n")),
    ] {
        outcome.write_file(&ours.join("settings").join(name), &text)?;
    }
    Ok(())
}

fn relative_to(start: &Path, path: &Path) -> PathBuf {
    let shared = start.iter().zip(path).take_while(|(one, other)| one == other).count();
    let up = start.iter().skip(shared).map(|_| "..".as_ref());
    up.chain(path.iter().skip(shared)).collect()
}

/// Updates `core.hooksPath` after the repository was moved or copied. Our scripts call it when they
/// notice.
pub fn follow_move(repo: &Repo) -> Result<()> {
    if folder(repo).is_dir() { write_settings(repo, &mut Outcome::default()) } else { Ok(()) }
}

/// Removes our scripts and our setting. What other tools have put in our folder stays.
pub(super) fn uninstall(repo: &Repo, outcome: &mut Outcome) -> Result<()> {
    if include::remove(repo, CONFIG, outcome)? {
        outcome.notes.push(format!("{HOOKS_PATH} is as it was before"));
    }
    let ours = folder(repo);
    outcome.remove(&ours.join("settings"))?;
    let files: Vec<_> = fs::read_dir(&ours).into_iter().flatten().flatten().collect();
    for path in files.iter().map(|file| file.path()).filter(|path| is_ours(path)) {
        chain::remove_gate(&path, outcome)?;
    }
    if fs::remove_dir(&ours).is_err() && ours.exists() {
        outcome.notes.push(format!(
            "{} holds hooks that are not accord's, which git no longer runs; install them again",
            ours.display()
        ));
    }
    Ok(())
}
