//! Choosing where the hooks go in this repository, and removing them from everywhere.

use std::fs;
use std::path::{Path, PathBuf};

use accord_os::RealPath;

use super::managers::Manager;
use super::paths::{active_folder, binary, entries, entry, has_binary, usual_folder};
use super::script::{
    Place, ScriptWriter, Scripts, is_gate, is_ours, patterns_file, record_patterns,
};
use super::{Hook, Outcome, chain, configured, husky, lefthook, redirect, upgrade};
use crate::disk::{copy_executable, have_same_bytes};
use crate::{Repo, Result};

/// What to install.
pub struct Request<'a> {
    /// The hooks to install. Others of ours that are installed already are refreshed too.
    pub hooks: &'a [Hook],
    /// The text of the hook scripts.
    pub scripts: &'a Scripts,
    /// The accord binary, which is copied for the hooks to run.
    pub program: &'a Path,
    /// The patterns of protected branches. The scripts start accord only for these.
    pub protected: &'a [String],
    /// Whether to add accord to a hook manager's settings in the work tree.
    pub may_edit_work_tree: bool,
}

/// Installs or refreshes the hooks. Hooks that were there before go on running.
pub fn install(repo: &Repo, request: &Request<'_>) -> Result<Outcome> {
    let Request { scripts, program, protected, .. } = *request;
    let mut outcome = Outcome::default();
    let writer = ScriptWriter { scripts, protected };
    let usual = usual_folder(repo);
    // The client's hooks and the server's may be installed together, and must move together.
    let is_wanted = |hook: &Hook| {
        request.hooks.contains(hook)
            || is_gate(&entry(repo, *hook))
            || is_gate(&usual.join(hook.name()))
    };
    let hooks: Vec<Hook> = Hook::ALL.into_iter().filter(is_wanted).collect();
    if !has_binary(repo) || !have_same_bytes(program, &binary(repo)) {
        copy_executable(program, &binary(repo))?;
        outcome.changed = true;
    }
    record_patterns(repo, protected)?;
    upgrade::undo_first_format(repo, &mut outcome)?;
    for &hook in &hooks {
        outcome.write_script(&entry(repo, hook), writer.render(hook, Place::Entry).as_bytes())?;
    }
    configured::install(repo, &hooks, &writer, &mut outcome)?;

    let setting = redirect::earlier_setting(repo)?;
    let start = repo.work_tree().unwrap_or(repo.git_dir());
    let earlier = setting.as_ref().map_or(usual.clone(), |path| start.join(path));
    let husky = repo.work_tree().and_then(|top| husky::scripts_folder(top, &earlier));
    let is_linked_elsewhere = usual
        .real_path()
        .is_ok_and(|real| real.parent() != repo.common_dir().real_path().ok().as_deref());
    let folder = if setting.is_some()
        || husky.is_some()
        || is_linked_elsewhere
        || redirect::has_foreign_hooks(repo)
    {
        redirect::install(repo, &earlier, &hooks, &writer, &mut outcome)?;
        remove_chains(repo, &earlier, &mut outcome)?;
        redirect::folder(repo)
    } else {
        for &hook in &hooks {
            let file_name = match Manager::owning(&usual.join(hook.name())) {
                Some(Manager::Lefthook) => continue,
                // pre-commit runs this file first, with all of git's input. Its steps get one ref.
                Some(Manager::PreCommit) => format!("{hook}.legacy"),
                _ => hook.name().to_owned(),
            };
            chain::install(&usual, &file_name, hook, &writer, &mut outcome)?;
        }
        redirect::uninstall(repo, &mut outcome)?;
        usual
    };

    if request.may_edit_work_tree {
        if let Some(scripts) = husky.filter(|_| request.hooks.contains(&Hook::PrePush)) {
            husky::install(repo, &scripts, &writer, &mut outcome);
        }
        lefthook::install(repo, &folder, request.hooks, &writer, &mut outcome)?;
    }
    Ok(outcome)
}

/// Takes our scripts out of every folder that is not ours, and puts back what was there.
fn remove_chains(repo: &Repo, earlier: &Path, outcome: &mut Outcome) -> Result<()> {
    let mut folders = vec![earlier.to_owned(), usual_folder(repo)];
    // The first format had one among husky's, in each work tree.
    for top in repo.work_trees()?.iter().map(PathBuf::as_path).chain(repo.work_tree()) {
        folders.extend([active_folder(repo, Some(top))?, top.join(".husky/_")]);
    }
    folders.retain(|folder| *folder != redirect::folder(repo));
    folders.sort();
    folders.dedup();
    folders.iter().try_for_each(|folder| chain::uninstall(folder, outcome))
}

/// Removes every hook of ours, wherever it has ended up, and puts back what was there.
pub fn uninstall(repo: &Repo) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    configured::uninstall(repo, &mut outcome)?;
    upgrade::undo_first_format(repo, &mut outcome)?;
    redirect::uninstall(repo, &mut outcome)?;
    let folder = active_folder(repo, repo.work_tree())?;
    remove_chains(repo, &folder, &mut outcome)?;
    if let Some(top) = repo.work_tree() {
        let scripts = husky::scripts_folder(top, &folder).unwrap_or_else(|| top.join(".husky"));
        husky::uninstall(repo, &scripts, &mut outcome)?;
        lefthook::uninstall(repo, top, &mut outcome)?;
    }
    let ours = Hook::ALL.map(|hook| entry(repo, hook)).into_iter().filter(|path| is_ours(path));
    for path in ours.chain([repo.state_dir().join("bin"), patterns_file(repo)]) {
        outcome.remove(&path)?;
    }
    // Only if nothing else, such as the log of bypasses, is in them.
    for folder in [entries(repo), repo.state_dir()] {
        let _ = fs::remove_dir(folder);
    }
    Ok(outcome)
}
