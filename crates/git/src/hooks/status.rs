//! Whether git would really run the gate, in each work tree.

use std::path::{Path, PathBuf};

use super::lefthook::Settings;
use super::managers::Manager;
use super::shim::is_gate;
use super::{Hook, active_folder, own_folder};
use crate::disk::is_executable;
use crate::{Repo, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HookState {
    /// With the manager that starts it, if one does.
    Active(Option<&'static str>),
    NotInstalled,
    /// Installed, but git will not run it, for this reason.
    Displaced(String),
}

pub struct HookStatus {
    /// `None` in a bare repository.
    pub work_tree: Option<PathBuf>,
    pub hook: Hook,
    pub path: PathBuf,
    pub state: HookState,
}

/// The local hooks in each work tree, and `pre-receive` where it is installed or is all there is.
pub fn status(repo: &Repo) -> Result<Vec<HookStatus>> {
    let mut all = Vec::new();
    let work_trees = repo.work_trees()?;
    let was_installed = super::shim::patterns_file(repo).exists();
    let folder = active_folder(repo, None)?;
    let on_server = [folder.clone(), repo.common_dir().join("hooks"), own_folder(repo)]
        .iter()
        .any(|f| is_gate(&f.join("pre-receive")));
    for top in &work_trees {
        let folder = active_folder(repo, Some(top))?;
        all.extend(Hook::LOCAL.map(|hook| inspect(repo, Some(top), &folder, hook, was_installed)));
    }
    if on_server && all.iter().all(|one| !matches!(one.state, HookState::Active(_))) {
        all.clear();
    }
    if on_server || work_trees.is_empty() {
        all.push(inspect(repo, None, &folder, Hook::PreReceive, was_installed));
    }
    Ok(all)
}

fn inspect(
    repo: &Repo,
    work_tree: Option<&Path>,
    folder: &Path,
    hook: Hook,
    was_installed: bool,
) -> HookStatus {
    let path = folder.join(hook.name());
    let manager = Manager::owning(&path).filter(|_| path.exists() && !is_gate(&path));
    let runs_gate = is_gate(&path)
        || manager
            .zip(work_tree)
            .is_some_and(|(manager, top)| manager.runs_gate(repo, top, &path, hook));
    let usual = repo.common_dir().join("hooks");
    let under_lefthook = work_tree.filter(|_| manager == Some(Manager::Lefthook));
    let state = match manager {
        _ if let Some(gap) = under_lefthook.and_then(|top| Settings::read(top).gap(hook)) => {
            HookState::Displaced(gap.message)
        }
        _ if runs_gate && is_executable(&path) => HookState::Active(manager.map(Manager::name)),
        _ if runs_gate => HookState::Displaced("its file is not executable".into()),
        _ if !was_installed && !is_gate(&usual.join(hook.name())) => HookState::NotInstalled,
        Some(manager) => HookState::Displaced(format!("{} has taken its place", manager.name())),
        None if path.exists() => HookState::Displaced("another hook has taken its place".into()),
        None if folder.canonicalize().ok() != usual.canonicalize().ok() => HookState::Displaced(
            format!("core.hooksPath sends git to {}, which does not have it", folder.display()),
        ),
        None => HookState::Displaced("its file is gone".into()),
    };
    HookStatus { work_tree: work_tree.map(Path::to_owned), hook, path, state }
}
