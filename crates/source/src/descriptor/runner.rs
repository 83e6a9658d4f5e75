//! How a language finds the command that runs a project's tests.

use schemars::JsonSchema;
use serde::Serialize;

use super::checkout::{Checkout, Read};
use super::script::{ProjectTestCommand, ScriptKind};
use crate::path::RepoPath;

/// A test runner that accord knows, such as `pytest`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Runner {
    /// Its name in JSON.
    id: &'static str,
    #[serde(skip)]
    name: &'static str,
    #[serde(skip)]
    reports: Option<&'static str>,
    #[serde(skip)]
    needs_selection: bool,
}

impl Runner {
    /// `cargo test`.
    pub const CARGO: Self = Self::new("cargo").shown_as("cargo test");
    /// `cargo nextest`, which a workspace asks for by having [`Runner::NEXTEST_SETTINGS`].
    pub const NEXTEST: Self = Self::new("nextest");
    /// The file of nextest's settings, from the top of a workspace.
    pub const NEXTEST_SETTINGS: &str = ".config/nextest.toml";

    pub(crate) const fn new(id: &'static str) -> Self {
        Self { id, name: id, reports: None, needs_selection: false }
    }

    pub(crate) const fn shown_as(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(crate) const fn writing_to(self, reports: &'static str) -> Self {
        Self { reports: Some(reports), ..self }
    }

    pub(crate) const fn selecting(self) -> Self {
        Self { needs_selection: true, ..self }
    }

    /// Whether it takes no test files, so that as a fixed `proof.command` it would run every test.
    pub fn needs_selection(self) -> bool {
        self.needs_selection
    }

    /// A glob for its reports, if it cannot be told to write them to `{junit}`.
    pub fn reports(self) -> Option<&'static str> {
        self.reports
    }

    /// Its name in messages.
    pub fn name(self) -> &'static str {
        self.name
    }
}

/// A command that runs the tests of one folder.
pub struct RunnerCommand {
    /// The runner that it starts.
    pub runner: Runner,
    /// A line for the shell, which writes a report to `{junit}`.
    pub line: String,
    /// What is added to the line to run only the cited `{files}`, or their `{packages}`.
    pub file_arguments: &'static str,
    /// Gives the arguments, for between those two, that run only some tests.
    pub select: Select,
}

/// Gives the arguments that make a runner leave out all but some tests, each given as its scopes
/// and its name. They may let more tests run, but must let every case of these run. `None` runs the
/// whole files.
pub type Select = fn(&[Vec<&str>]) -> Option<Vec<String>>;

impl RunnerCommand {
    /// The command as a value of `proof.command`.
    pub fn setting(&self) -> String {
        [&self.line, self.file_arguments].concat()
    }
}

/// The project in which a runner is looked for.
pub struct RunnerSearch<'a> {
    /// Its files, without those of installed packages and fixtures.
    pub checkout: Checkout<'a>,
    /// The files that are known to hold tests.
    pub cited: &'a [&'a RepoPath],
    /// Whether a program of this name can be started.
    pub is_installed: &'a dyn Fn(&str) -> bool,
}

/// How the tests of a language come to be run, if the settings name no command.
pub struct Runners {
    /// Finds the runner of the package in a folder.
    pub find: fn(&RunnerSearch<'_>, &RepoPath) -> Option<RunnerCommand>,
    /// Whether the package in a folder is run by itself even where one around it has a runner.
    pub stands_alone: fn(&RunnerSearch<'_>, &RepoPath) -> bool,
    /// A runner that a package may have beside the one that `find` gives, as for tests in a browser.
    pub second: Option<SecondRunner>,
    /// Variables that are set for `proof.command`, unless the user has set them.
    pub environment: &'static [(&'static str, &'static str)],

    /// The tools in which a project may define its own test command, the preferred one first.
    pub(crate) scripts: &'static [ScriptKind],
    /// The files whose presence shows that a known runner is used, so that no script is needed.
    pub(crate) runner_files: &'static [&'static str],
    /// Whether the settings in a folder show the same.
    pub(crate) mentions_runner: fn(&RepoPath, Read<'_>) -> bool,
}

/// A runner for only some of a package's test files.
pub struct SecondRunner {
    /// Finds it in a folder.
    pub find: fn(&RunnerSearch<'_>, &RepoPath) -> Option<RunnerCommand>,
    /// Whether the one in a folder takes a file.
    pub takes: fn(&RunnerSearch<'_>, &RepoPath, &RepoPath) -> bool,
}

impl SecondRunner {
    /// The nearest folder that has this runner, and its command, if that takes `file`.
    pub fn package_of(
        &self,
        search: &RunnerSearch<'_>,
        file: &RepoPath,
    ) -> Option<(RepoPath, RunnerCommand)> {
        let with_command = |folder| (self.find)(search, &folder).map(|command| (folder, command));
        let nearest = file.parent().upwards().find_map(with_command);
        nearest.filter(|(folder, _)| (self.takes)(search, folder, file))
    }
}

impl Runners {
    /// Finds no runner, and falls back on `make test`.
    pub(crate) const MAKE_ONLY: Self = Self {
        find: |_, _| None,
        stands_alone: |_, _| false,
        second: None,
        environment: &[],

        scripts: &[ScriptKind::MAKE],
        runner_files: &[],
        mentions_runner: |_, _| false,
    };

    /// The folder whose runner runs the test file `file`, and its command: the nearest package that
    /// stands alone, or else the outermost. `None` if that package has no known runner.
    pub fn package_of(
        &self,
        search: &RunnerSearch<'_>,
        file: &RepoPath,
    ) -> Option<(RepoPath, RunnerCommand)> {
        let mut outermost = None;
        for folder in file.parent().upwards() {
            let found = (self.find)(search, &folder).map(|command| (folder.clone(), command));
            outermost = found.or(outermost);
            if (self.stands_alone)(search, &folder) {
                break;
            }
        }
        outermost
    }

    /// The project's own test command that is nearest to `folder`, in it or above it. `None` if
    /// there is none, or if the signs of a known runner are as near.
    pub fn project_command<E>(
        &self,
        folder: &RepoPath,
        exists: impl Fn(&RepoPath) -> Result<bool, E>,
        read: Read<'_>,
    ) -> Result<Option<ProjectTestCommand>, E> {
        for folder in folder.upwards() {
            for name in self.runner_files {
                if exists(&folder.join(name))? {
                    return Ok(None);
                }
            }
            if (self.mentions_runner)(&folder, read) {
                return Ok(None);
            }
            if let Some(script) = self.scripts.iter().find_map(|kind| kind.find(&folder, read)) {
                return Ok(Some(script));
            }
        }
        Ok(None)
    }
}
