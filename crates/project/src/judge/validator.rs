//! `expect check`: Datarim's validator on the files of a folder, with or without git.

use std::path::{Path, PathBuf};

use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, WishId};
use accord_gate::datarim::{Root, Validation};
use accord_gate::{Code, Finding, Severity, WishVerdict};
use accord_git::{Disk, Repo};
use accord_os::RealPath;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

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
        let start = start.real_path().ok().filter(|start| start.is_dir());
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
    fn validate(&self, task: &str) -> Result<(RepoPath, Option<Validation>)> {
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

    /// `--all`. `today` is the date that ages are counted to, by default the real one.
    pub fn survey(&self, today: Option<Date>) -> Result<SurveyOutput> {
        let today = today.unwrap_or_else(|| jiff::ZonedDateTime::now().date());
        let survey = self.rules().survey(today, pivot_date()?)?;
        let unread = survey.unread.into_iter().map(|it| it.with_severity(Severity::Warning));
        Ok(SurveyOutput { lines: survey.lines, unread: unread.collect() })
    }

    /// `--task`, which checks the structure of the task's file. With `verifies` it is `--verify`,
    /// which also judges the wishes.
    pub fn check(&self, task: &str, verifies: bool) -> Result<TaskCheck> {
        let (path, validation) = self.validate(task)?;
        let missing = TaskCheck {
            task: task.to_owned(),
            verdict: WishVerdict::Blocked,
            focus: Vec::new(),
            findings: Vec::new(),
            file: self.on_disk(&path),
            exists: false,
            is_deprecated: false,
            fails: true,
        };
        let Some(Validation { verdict, focus, schema, structure, causes }) = validation else {
            return Ok(missing);
        };
        let is_malformed = verdict == WishVerdict::Malformed;
        let mut findings = structure;
        if verifies && !is_malformed {
            findings.extend(causes.into_iter().filter(|cause| cause.code != Code::Overridden));
        }
        Ok(TaskCheck {
            verdict,
            focus,
            findings,
            exists: true,
            is_deprecated: !verifies && schema == Some(1),
            fails: is_malformed || (verifies && verdict == WishVerdict::Blocked),
            ..missing
        })
    }
}

/// The result of `expect check --task` and `expect check --verify`.
#[derive(Serialize, JsonSchema)]
pub struct TaskCheck {
    /// The task's ID, as it was given.
    pub task: String,
    /// The verdict on its wishes. BLOCKED if it has no expectations file.
    pub verdict: WishVerdict,
    /// The wishes that block.
    pub focus: Vec<WishId>,
    /// What is wrong with the file, and with `--verify` why each wish blocks.
    pub findings: Vec<Finding>,
    /// Where the expectations file is, or should be.
    #[serde(skip)]
    pub file: PathBuf,
    /// Whether that file exists.
    #[serde(skip)]
    pub exists: bool,
    /// Whether to warn that the file's `schema_version` is going out of use.
    #[serde(skip)]
    pub is_deprecated: bool,
    /// Whether the command exits with 1.
    #[serde(skip)]
    pub fails: bool,
}

/// The result of `expect check --all`.
#[derive(Serialize, JsonSchema)]
pub struct SurveyOutput {
    /// A line for each large task that has no expectations, or only static evidence.
    pub lines: Vec<String>,
    /// Warnings about the descriptions that could not be read, and so were left out.
    #[serde(skip)]
    pub unread: Vec<Finding>,
}

/// Files from before this date are not warned about for having only static evidence. The variable
/// and the default are Datarim's.
fn pivot_date() -> Result<Date> {
    const VARIABLE: &str = "DATARIM_TUNE_0266_PIVOT_DATE";
    let Some(value) = std::env::var(VARIABLE).ok().filter(|value| !value.is_empty()) else {
        return Ok(jiff::civil::date(2026, 5, 23));
    };
    value.parse().map_err(|error: jiff::Error| {
        Error::invalid(format!("{VARIABLE} is not a date: {value}"), "write it as YYYY-MM-DD")
            .caused_by(error)
    })
}
