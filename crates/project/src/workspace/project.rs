//! [`Project`]: an open repository, which every action takes.

use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_formats::decision::Via;
use accord_gate::{Layout, read_text};
use accord_git::hooks::Scripts;
use accord_git::{Disk, Files, Repo, refuse_link_out_of};
use accord_os::RealPath;

use super::caller::Caller;
use super::{cargo, policy};
use crate::{Error, Result};

/// The files of `hooks/` and `templates/`, which the root package embeds.
pub struct Assets {
    /// The scripts that are installed as git hooks.
    pub scripts: Scripts,
    /// Each template's name and text.
    pub templates: &'static [(&'static str, &'static str)],
}

/// A git repository that accord works in, opened from one of its folders.
pub struct Project {
    pub(crate) repo: Repo,
    pub(crate) assets: &'static Assets,
    /// Where the command was run.
    pub(crate) folder: PathBuf,
    /// For a run's worktree, the `accord.toml` of the checkout that the run was started in.
    pub(crate) run_settings: Option<Config>,
    pub(crate) caller: Caller,
}

impl Project {
    /// Opens the repository that contains `folder`.
    pub fn open(folder: &Path, assets: &'static Assets) -> Result<Self> {
        Ok(Self {
            repo: Repo::discover(folder)?,
            assets,
            folder: folder.to_owned(),
            run_settings: None,
            caller: Caller::default(),
        })
    }

    /// The same repository, with `caller` as the one who asks for its actions.
    pub fn called_by(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    /// Refuses unless a person asks for the action, and says how their decision comes about. `what`
    /// is what they want, such as "approve the spec x".
    pub fn require_person(&self, what: &str) -> Result<Via> {
        self.caller.require_person(what)
    }

    /// Opens another checkout, with its own settings.
    pub fn open_checkout(&self, folder: &Path) -> Result<Self> {
        Ok(Self::open(folder, self.assets)?.called_by(self.caller.clone()))
    }

    /// Opens a run's worktree. It starts at an older commit, so this checkout's `accord.toml` says
    /// where documents are, and supplies the commands that the protected branch lacks.
    pub fn open_run_worktree(&self, folder: &Path) -> Result<Self> {
        Ok(Self { run_settings: Some(self.settings()?), ..self.open_checkout(folder)? })
    }

    /// The folder in which the command was run.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder inside git's where accord keeps what all work trees share and nobody commits.
    pub fn state_dir(&self) -> PathBuf {
        self.repo.state_dir()
    }

    /// The work tree's own `accord.toml`.
    pub fn settings(&self) -> Result<Config> {
        Ok(self.on_disk()?.1)
    }

    /// The user's name: git's `user.name`, or else `operator`.
    pub fn user(&self) -> Result<String> {
        Ok(self.repo.setting("user.name")?.unwrap_or_else(|| "operator".into()))
    }

    /// The text of a file of the work tree. `None` if it is missing, too large or not text.
    pub fn read(&self, path: &RepoPath) -> Result<Option<String>> {
        let text = read_text(&Disk(self.top()?.to_owned()), path)?;
        Ok(text.and_then(|text| text.ok()).map(|text| text.as_str().to_owned()))
    }

    /// The top folder of the work tree. A bare repository gives an error.
    pub fn top(&self) -> Result<&Path> {
        self.repo.work_tree().ok_or_else(|| {
            Error::invalid(
                "this needs a work tree, and there is none here",
                "run it in a checkout; a bare repository takes `accord hooks install --server`",
            )
        })
    }

    /// A typed path as a path from the top of the work tree. `None` if it is missing or outside.
    pub(crate) fn path_of(&self, typed: impl AsRef<Path>) -> Option<RepoPath> {
        cargo::within(self.top().ok()?, self.folder.join(typed).real_path().ok()?)
    }

    /// As [`Project::path_of`], for a path that need not exist.
    pub(crate) fn planned_path(&self, typed: &Path) -> Option<RepoPath> {
        self.path_of(typed).or_else(|| self.path_of(".")?.resolve(typed.to_str()?))
    }

    /// A typed path as an absolute one. It may name something outside the work tree, but no
    /// symbolic link of the work tree may lead there.
    pub fn absolute_path(&self, typed: &Path) -> Result<PathBuf> {
        let path = std::path::absolute(self.folder.join(typed))
            .map_err(|error| Error::io("find", typed, error))?;
        self.repo.work_tree().map_or(Ok(()), |top| refuse_link_out_of(top, &path))?;
        Ok(path)
    }

    /// The work tree's files, its settings and its layout of documents, for reading.
    pub(crate) fn on_disk(&self) -> Result<(Disk, Config, Layout)> {
        let disk = Disk(self.top()?.to_owned());
        let settings = match &self.run_settings {
            Some(settings) => settings.clone(),
            None => policy::read_config(&disk)?.unwrap_or_default(),
        };
        let layout = Layout::new([settings.paths.clone()]);
        Ok((disk, settings, layout))
    }

    /// The files of `HEAD`. `None` before the first commit.
    pub(crate) fn committed(&self) -> Result<Option<Files<'_>>> {
        let head = self.repo.head_commit()?;
        Ok(head.map(|commit| Files::of_commit(&self.repo, commit)).transpose()?)
    }
}
