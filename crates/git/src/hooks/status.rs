//! Whether git would really run the gate, in each work tree.

use std::path::{Path, PathBuf};

use super::lefthook::Settings;
use super::managers::Manager;
use super::shim::is_gate;
use super::{Hook, active_folder, configured, entries, usual_folder};
use crate::disk::is_executable;
use crate::{Repo, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HookState {
    /// With what starts it, unless git finds it in its hooks folder.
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

impl HookStatus {
    pub fn is_active(&self) -> bool {
        matches!(self.state, HookState::Active(_))
    }
}

/// The local hooks in each work tree, and `pre-receive` where it is installed or is all there is.
pub fn status(repo: &Repo) -> Result<Vec<HookStatus>> {
    let mut all = Vec::new();
    let work_trees = repo.work_trees()?;
    let folder = active_folder(repo, None)?;
    let on_server = is_server(repo, &folder);
    for top in &work_trees {
        let folder = active_folder(repo, Some(top))?;
        for hook in Hook::LOCAL {
            all.push(inspect(repo, Some(top), &folder, hook)?);
        }
    }
    if on_server && all.iter().all(|one| !one.is_active()) {
        all.clear();
    }
    if on_server || work_trees.is_empty() {
        all.push(inspect(repo, None, &folder, Hook::PreReceive)?);
    }
    Ok(all)
}

/// A hook that the gate needs and that git does not run in this work tree. While the hooks folder
/// has them all, this only reads their first lines.
pub fn first_gap(repo: &Repo) -> Result<Option<HookStatus>> {
    let top = repo.work_tree();
    let folder = repo.hooks_folder();
    // What pre-merge-commit misses, reference-transaction sees.
    for hook in [Hook::ReferenceTransaction, Hook::PrePush] {
        let found = inspect(repo, top, folder, hook)?;
        if !found.is_active() {
            let has_local = [usual_folder(repo), entries(repo)]
                .iter()
                .any(|folder| Hook::LOCAL.iter().any(|hook| is_gate(&folder.join(hook.name()))));
            return Ok(Some(found).filter(|_| has_local || !is_server(repo, folder)));
        }
    }
    Ok(None)
}

fn is_server(repo: &Repo, folder: &Path) -> bool {
    [folder.to_owned(), usual_folder(repo), entries(repo)]
        .iter()
        .any(|folder| is_gate(&folder.join(Hook::PreReceive.name())))
}

fn inspect(repo: &Repo, work_tree: Option<&Path>, folder: &Path, hook: Hook) -> Result<HookStatus> {
    let was_installed = super::shim::patterns_file(repo).exists();
    let path = folder.join(hook.name());
    let manager = Manager::owning(&path).filter(|_| path.exists() && !is_gate(&path));
    let runs_gate = is_gate(&path)
        || manager
            .zip(work_tree)
            .is_some_and(|(manager, top)| manager.runs_gate(repo, top, &path, hook));
    let usual = usual_folder(repo);
    let under_lefthook = work_tree.filter(|_| manager == Some(Manager::Lefthook));
    let mut state = match manager {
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
    if !matches!(state, HookState::Active(_)) && configured::runs(repo, work_tree, hook)? {
        state = HookState::Active(Some("git's config"));
    }
    Ok(HookStatus { work_tree: work_tree.map(Path::to_owned), hook, path, state })
}
