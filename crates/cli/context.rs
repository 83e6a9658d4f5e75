//! What every command is given: the folder to work in, and where to print.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use accord_project::{Caller, Project, Result};

use crate::assets::ASSETS;
use crate::confirm;
use crate::output::Output;

/// The global options, as a command uses them.
pub(crate) struct Context {
    /// The value of `-C`.
    pub(crate) folder: PathBuf,
    pub(crate) out: Output,
    pub(crate) caller: Caller,
    /// Whether opening the project should warn if the hooks are off. It warns only once.
    warns_about_hooks: AtomicBool,
}

impl Context {
    pub(crate) fn new(folder: PathBuf, out: Output, warns_about_hooks: bool) -> Self {
        let caller = Caller::command(confirm::at_terminal);
        Self { folder, out, caller, warns_about_hooks: warns_about_hooks.into() }
    }

    /// Opens the repository that contains the folder.
    pub(crate) fn project(&self) -> Result<Project> {
        let project = Project::open(&self.folder, &ASSETS)?.called_by(self.caller.clone());
        if self.warns_about_hooks.swap(false, Ordering::Relaxed) {
            self.out.warn(accord_project::hooks::notice(&project).as_slice());
        }
        Ok(project)
    }

    /// Brings the shared runs up to date. A repository that cannot be opened is left to the command.
    pub(crate) fn fetch_runs(&self) {
        if let Ok(project) = Project::open(&self.folder, &ASSETS) {
            self.out.warn(&accord_run::fetch_runs(&project));
        }
    }

    /// A path from the command line, made absolute so that it also works from a run's worktree.
    pub(crate) fn absolute_path(&self, typed: &Path) -> PathBuf {
        let path = self.folder.join(typed);
        std::path::absolute(&path).unwrap_or(path)
    }
}
