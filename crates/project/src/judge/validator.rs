//! `expect check`: Datarim's validator on the files of a folder, with or without git.

use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_formats::task::TaskFile;
use accord_gate::datarim::{Root, Survey, Validation};
use accord_git::{Disk, Repo};
use jiff::civil::Date;

use crate::workspace::policy;
use crate::{Error, Result};

/// A folder whose expectations files can be checked by Datarim's rules.
pub struct Validator {
    /// The git top level if the root lies in a repository, so that evidence resolves from there.
    tree: Disk,
    root: RepoPath,
    tasks: RepoPath,
}

impl Validator {
    /// Finds the folder that holds `datarim/`. `root` is the value of `--root`, relative to
    /// `folder`.
    pub fn open(folder: &Path, root: Option<&Path>) -> Result<Self> {
        let start = folder.join(root.unwrap_or(Path::new("")));
        let start = start.canonicalize().ok().filter(|start| start.is_dir());
        let start = start.ok_or_else(|| {
            Error::not_found(
                format!("no such folder: {}", root.unwrap_or(folder).display()),
                "pass the folder that holds datarim/ as --root",
            )
        })?;
        let top = Repo::discover(&start).ok().and_then(|repo| repo.work_tree().map(Path::to_owned));
        let has_index = |folder: &&Path| {
            ["tasks.md", "backlog.md"]
                .iter()
                .any(|name| folder.join("datarim").join(name).is_file())
        };
        let candidates = || top.as_deref().into_iter().chain(start.ancestors());
        // Datarim would settle for the working directory; accord works from any subfolder.
        let fallback = top.as_deref().filter(|_| !start.join("datarim").is_dir()).unwrap_or(&start);
        let root =
            if root.is_some() { &start } else { candidates().find(has_index).unwrap_or(fallback) };
        let top = top.as_deref().filter(|top| root.starts_with(top)).unwrap_or(root);
        let settings = policy::read_config(&Disk(root.to_owned()))?.unwrap_or_default();
        let within = root
            .strip_prefix(top)
            .ok()
            .and_then(Path::to_str)
            .and_then(RepoPath::parse)
            .unwrap_or_default();
        Ok(Self {
            tasks: within.join(settings.paths.tasks.as_str()),
            root: within,
            tree: Disk(top.to_owned()),
        })
    }

    fn rules(&self) -> Root<'_> {
        Root { tree: &self.tree, folder: self.root.clone(), tasks: self.tasks.clone() }
    }

    /// Where a path from a finding is on disk.
    pub fn on_disk(&self, path: &RepoPath) -> PathBuf {
        self.tree.0.join(path.as_str())
    }

    /// The task's file, and its validation if it exists.
    pub fn validate(&self, task: &str) -> Result<(RepoPath, Option<Validation>)> {
        if task.trim().is_empty() || task.contains(['/', '\\', '\0']) {
            return Err(Error::invalid(
                format!("`{task}` is not a task ID"),
                "pass an ID such as AUTH-0001",
            ));
        }
        let name = task
            .parse::<accord_formats::TaskId>()
            .map_or_else(|_| task.to_owned(), |id| id.to_string());
        let path = self.tasks.join(&format!("{name}{}", TaskFile::Expectations.suffix()));
        let validation = self.rules().validate(&path, &name, &self.tree.0.to_string_lossy())?;
        Ok((path, validation))
    }

    /// Checks every task. Tasks from before the date `pivot` need no expectations file.
    pub fn survey(&self, today: Date, pivot: Date) -> Result<Survey> {
        Ok(self.rules().survey(today, pivot)?)
    }
}
