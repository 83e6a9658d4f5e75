//! Installing the hooks beside whatever is there, and taking them out again.

mod chain;
mod lefthook;
mod managers;
mod redirect;
mod shim;
mod status;

use std::path::{Path, PathBuf};
use std::{fmt, fs};

pub use shim::{Scripts, record_patterns, recorded_patterns};
pub use status::{HookState, HookStatus, status};

use crate::disk::write_executable;
use crate::{Error, Repo, Result};
use managers::Manager;
use shim::Shim;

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

/// Where shims live that are not in git's own hooks folder.
fn own_folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join("accord-hooks")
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

/// `program` is copied for the hooks to run; `protected` are the branch patterns for their filter.
pub fn install(
    repo: &Repo,
    hooks: &[Hook],
    scripts: &Scripts,
    program: &Path,
    protected: &[String],
) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    outcome.write_script(
        &binary(repo),
        &fs::read(program).map_err(|error| Error::io("read", program, error))?,
    )?;
    record_patterns(repo, protected)?;
    let shim = Shim { scripts, protected };
    let folder = active_folder(repo, repo.work_tree())?;
    let is_private = |folder: &Path| {
        let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        real.parent().is_some_and(|parent| {
            parent.canonicalize().ok() == repo.common_dir().canonicalize().ok()
        })
    };
    if Manager::is_husky_folder(&folder) {
        managers::install_under_husky(repo, &folder, hooks, &shim, &mut outcome)?;
    } else if folder == own_folder(repo) || !is_private(&folder) {
        redirect::install(repo, &folder, hooks, &shim, &mut outcome)?;
    } else {
        // Last to first: reference-transaction is the strongest, and must not wait on a manager.
        for &hook in hooks.iter().rev() {
            match Manager::owning(&folder.join(hook.name())) {
                Some(Manager::Lefthook) => lefthook::install(repo, hook, &shim, &mut outcome)?,
                // They run `<hook>.legacy` first, with all its input; their steps get only one ref.
                Some(Manager::PreCommit) => {
                    chain::install(&folder, &format!("{hook}.legacy"), hook, &shim, &mut outcome)?
                }
                _ => chain::install(&folder, hook.name(), hook, &shim, &mut outcome)?,
            }
        }
    }
    Ok(outcome)
}

/// Removes every hook of ours, wherever it has ended up, and puts back what was there.
pub fn uninstall(repo: &Repo) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    redirect::uninstall(repo, &mut outcome)?;
    let mut folders = vec![active_folder(repo, None)?, repo.common_dir().join("hooks")];
    // A shim left in another work tree would miss the binary, and refuse for good.
    for top in repo.work_trees()?.iter().map(PathBuf::as_path).chain(repo.work_tree()) {
        folders.extend([active_folder(repo, Some(top))?, top.join(".husky/_")]);
    }
    folders.sort();
    folders.dedup();
    for folder in folders {
        chain::uninstall(&folder, &mut outcome)?;
    }
    managers::uninstall(repo, &mut outcome)?;
    redirect::remove_folder(repo, &mut outcome)?;
    for path in [repo.state_dir().join("bin"), shim::patterns_file(repo)] {
        outcome.remove(&path)?;
    }
    // Only if nothing else, such as the log of bypasses, is in it.
    let _ = fs::remove_dir(repo.state_dir());
    Ok(outcome)
}
