//! Whether git would really run the gate, in each work tree.

use std::path::{Path, PathBuf};

use accord_os::RealPath;
use accord_os::is_executable;

use super::lefthook::Settings;
use super::managers::{Manager, has_call};
use super::paths::{active_folder, entries, entry, usual_folder};
use super::script::{is_gate, is_ours, patterns_file};
use super::{Hook, configured, husky};
use crate::{Repo, Result};

/// Whether git would run one of our hooks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HookState {
    /// Git runs it. This names the hook manager or config that starts it, if git does not find it
    /// in its hooks folder.
    Active(Option<&'static str>),
    /// accord's hooks were never installed here.
    NotInstalled,
    /// Installed, but git will not run it, for this reason.
    Displaced(String),
}

/// The state of one hook in one work tree.
pub struct HookStatus {
    /// The work tree. `None` in a bare repository.
    pub work_tree: Option<PathBuf>,
    /// Which hook this is.
    pub hook: Hook,
    /// The file that git would run for it.
    pub path: PathBuf,
    /// Whether that leads to the gate.
    pub state: HookState,
}

impl HookStatus {
    /// Whether git would run the gate in this hook.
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

/// The first hook that the gate needs and that git does not run in this work tree. It starts no
/// process while the hooks folder has them all.
pub fn first_inactive(repo: &Repo) -> Result<Option<HookStatus>> {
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
    let was_installed = patterns_file(repo).exists();
    let path = folder.join(hook.name());
    let manager = Manager::owning(&path).filter(|_| path.exists() && !is_gate(&path));
    let runs_gate = is_gate(&path)
        || manager
            .zip(work_tree)
            .is_some_and(|(manager, top)| manager_runs_gate(manager, repo, top, &path, hook));
    let usual = usual_folder(repo);
    let under_lefthook = work_tree.filter(|_| manager == Some(Manager::Lefthook));
    let mut state = match manager {
        _ if let Some(problem) =
            under_lefthook.and_then(|top| Settings::read(top).problem(hook)) =>
        {
            HookState::Displaced(problem.message)
        }
        _ if runs_gate && is_executable(&path) => HookState::Active(manager.map(Manager::name)),
        _ if runs_gate => HookState::Displaced("its file is not executable".into()),
        _ if !was_installed && !is_gate(&usual.join(hook.name())) => HookState::NotInstalled,
        Some(manager) => HookState::Displaced(format!("{} has taken its place", manager.name())),
        None if path.exists() => HookState::Displaced("another hook has taken its place".into()),
        None if folder.real_path().ok() != usual.real_path().ok() => HookState::Displaced(format!(
            "core.hooksPath sends git to {}, which does not have it",
            folder.display()
        )),
        None => HookState::Displaced("its file is gone".into()),
    };
    if !matches!(state, HookState::Active(_)) && configured::runs(repo, work_tree, hook)? {
        state = HookState::Active(Some("git's config"));
    }
    Ok(HookStatus { work_tree: work_tree.map(Path::to_owned), hook, path, state })
}

/// Whether the manager's hook file at `path` leads to our script.
fn manager_runs_gate(
    manager: Manager,
    repo: &Repo,
    work_tree: &Path,
    path: &Path,
    hook: Hook,
) -> bool {
    let calls_us = |script: PathBuf| has_call(&script) && is_ours(&entry(repo, hook));
    match manager {
        Manager::PreCommit => {
            let legacy = path.with_added_extension("legacy");
            is_ours(&legacy) && is_executable(&legacy)
        }
        Manager::Husky => {
            path.ancestors().nth(2).is_some_and(|folder| calls_us(husky::script(folder, hook)))
        }
        Manager::Lefthook => {
            let settings = Settings::read(work_tree);
            settings.lists_script(hook) && calls_us(settings.script(hook))
        }
    }
}
