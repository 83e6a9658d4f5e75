//! Installing the hooks beside whatever is there, and taking them out again.

mod chain;
mod configured;
mod husky;
mod include;
mod lefthook;
mod managers;
mod redirect;
mod shim;
mod status;
mod upgrade;

use std::path::{Path, PathBuf};
use std::{fmt, fs};

pub use redirect::follow_move;
pub use shim::{Scripts, record_patterns, recorded_patterns};
pub use status::{HookState, HookStatus, first_gap, status};

use crate::disk::write_executable;
use crate::{Error, Repo, Result, write_atomically};
use managers::Manager;
use shim::{Place, Shim, is_gate, is_ours};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    PreMergeCommit,
    PrePush,
    ReferenceTransaction,
    PreReceive,
}

impl Hook {
    pub const LOCAL: [Self; 3] = [Self::PreMergeCommit, Self::PrePush, Self::ReferenceTransaction];
    pub const ALL: [Self; 4] =
        [Self::PreMergeCommit, Self::PrePush, Self::ReferenceTransaction, Self::PreReceive];

    pub fn name(self) -> &'static str {
        match self {
            Self::PreMergeCommit => "pre-merge-commit",
            Self::PrePush => "pre-push",
            Self::ReferenceTransaction => "reference-transaction",
            Self::PreReceive => "pre-receive",
        }
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What an installation or removal did.
#[derive(Default)]
pub struct Outcome {
    pub changed: bool,
    /// What the user should know, a sentence each.
    pub notes: Vec<String>,
}

impl Outcome {
    /// Writes a script unless it is there already.
    fn write_script(&mut self, path: &Path, content: &[u8]) -> Result<()> {
        if !crate::disk::is_executable(path) || fs::read(path).ok().as_deref() != Some(content) {
            write_executable(path, content)?;
            self.changed = true;
        }
        Ok(())
    }

    fn write_file(&mut self, path: &Path, content: &str) -> Result<()> {
        if fs::read(path).ok().as_deref() != Some(content.as_bytes()) {
            write_atomically(path, content.as_bytes())?;
            self.changed = true;
        }
        Ok(())
    }

    /// For an edit of a manager's settings that this clone's gate does not depend on.
    fn note_for_other_clones(&mut self, edit: Result<()>) {
        if let Err(Error { message, help }) = edit {
            self.notes
                .push(format!("this clone is gated, but others may not be: {message}; {help}"));
        }
    }

    fn remove(&mut self, path: &Path) -> Result<()> {
        let removed = if path.is_dir() && !path.is_symlink() {
            fs::remove_dir_all(path)
        } else {
            fs::remove_file(path)
        };
        match removed {
            Ok(()) => self.changed = true,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            Err(error) => return Err(Error::io("remove", path, error)),
        }
        Ok(())
    }
}

/// The copy of accord that the hooks run.
pub fn binary(repo: &Repo) -> PathBuf {
    repo.state_dir().join("bin").join(format!("accord{}", std::env::consts::EXE_SUFFIX))
}

/// Whether the shims would accept that copy.
pub fn has_binary(repo: &Repo) -> bool {
    let path = binary(repo);
    crate::disk::is_executable(&path) && path.metadata().is_ok_and(|file| file.len() > 0)
}

/// Where the scripts are that git's config and the hook managers call.
fn entries(repo: &Repo) -> PathBuf {
    repo.common_dir().join("accord-hooks")
}

fn entry(repo: &Repo, hook: Hook) -> PathBuf {
    entries(repo).join(hook.name())
}

fn usual_folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join("hooks")
}

/// The folder in which git looks for hooks, when run in `work_tree`.
fn active_folder(repo: &Repo, work_tree: Option<&Path>) -> Result<PathBuf> {
    let start = work_tree.unwrap_or(repo.git_dir());
    // Not made absolute by git, which fails for a folder that does not exist.
    Ok(start.join(repo.git(&[
        "-C",
        &start.to_string_lossy(),
        "rev-parse",
        "--git-path",
        "hooks",
    ])?))
}

/// What to install.
pub struct Request<'a> {
    pub hooks: &'a [Hook],
    pub scripts: &'a Scripts,
    /// It is copied for the hooks to run.
    pub program: &'a Path,
    /// The branch patterns for the scripts' filter.
    pub protected: &'a [String],
    /// Whether to add accord to a hook manager's settings in the work tree.
    pub may_edit_work_tree: bool,
}

pub fn install(repo: &Repo, request: &Request<'_>) -> Result<Outcome> {
    let Request { scripts, program, protected, .. } = *request;
    let mut outcome = Outcome::default();
    let shim = Shim { scripts, protected };
    let usual = usual_folder(repo);
    // The client's hooks and the server's may be installed together, and must move together.
    let is_wanted = |hook: &Hook| {
        request.hooks.contains(hook)
            || is_gate(&entry(repo, *hook))
            || is_gate(&usual.join(hook.name()))
    };
    let hooks: Vec<Hook> = Hook::ALL.into_iter().filter(is_wanted).collect();
    outcome.write_script(
        &binary(repo),
        &fs::read(program).map_err(|error| Error::io("read", program, error))?,
    )?;
    record_patterns(repo, protected)?;
    upgrade::undo_first_format(repo, &mut outcome)?;
    for &hook in &hooks {
        outcome.write_script(&entry(repo, hook), shim.render(hook, Place::Entry).as_bytes())?;
    }
    configured::install(repo, &hooks, &shim, &mut outcome)?;

    let setting = redirect::earlier_setting(repo)?;
    let start = repo.work_tree().unwrap_or(repo.git_dir());
    let earlier = setting.as_ref().map_or(usual.clone(), |path| start.join(path));
    let husky = repo.work_tree().and_then(|top| husky::scripts_folder(top, &earlier));
    let leads_away = usual
        .canonicalize()
        .is_ok_and(|real| real.parent() != repo.common_dir().canonicalize().ok().as_deref());
    let folder = if setting.is_some()
        || husky.is_some()
        || leads_away
        || redirect::has_foreign_hooks(repo)
    {
        redirect::install(repo, &earlier, &hooks, &shim, &mut outcome)?;
        remove_chains(repo, &earlier, &mut outcome)?;
        redirect::folder(repo)
    } else {
        for &hook in &hooks {
            let slot = match Manager::owning(&usual.join(hook.name())) {
                Some(Manager::Lefthook) => continue,
                // They run it first, with all of git's input; their steps get only one ref.
                Some(Manager::PreCommit) => format!("{hook}.legacy"),
                _ => hook.name().to_owned(),
            };
            chain::install(&usual, &slot, hook, &shim, &mut outcome)?;
        }
        redirect::uninstall(repo, &mut outcome)?;
        usual
    };

    if request.may_edit_work_tree {
        if let Some(scripts) = husky.filter(|_| request.hooks.contains(&Hook::PrePush)) {
            husky::install(repo, &scripts, &shim, &mut outcome);
        }
        lefthook::install(repo, &folder, request.hooks, &shim, &mut outcome)?;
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
    for path in ours.chain([repo.state_dir().join("bin"), shim::patterns_file(repo)]) {
        outcome.remove(&path)?;
    }
    // Only if nothing else, such as the log of bypasses, is in them.
    for folder in [entries(repo), repo.state_dir()] {
        let _ = fs::remove_dir(folder);
    }
    Ok(outcome)
}
