//! A project's own way to run all its tests, such as `npm test`.

use super::checkout::Read;
use crate::path::RepoPath;

/// A project's own test command, which stands in where accord knows no runner.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProjectTestCommand {
    /// The line for the shell.
    pub command: &'static str,
    /// The file that says what the command does. It runs in that file's folder.
    pub script: RepoPath,
}

/// A tool in which a project can define a test command.
pub(crate) struct ScriptKind {
    /// The names of the tool's file, in the order in which the tool tries them.
    pub(crate) files: &'static [&'static str],
    pub(crate) command: &'static str,
    /// Whether such a file defines the command.
    pub(crate) is_defined_in: fn(&str) -> bool,
}

impl ScriptKind {
    pub(crate) const MAKE: Self = Self {
        files: &["GNUmakefile", "makefile", "Makefile"],
        command: "make test",
        is_defined_in: has_test_target,
    };

    /// The command, if a file in `folder` defines it.
    pub(crate) fn find(&self, folder: &RepoPath, read: Read<'_>) -> Option<ProjectTestCommand> {
        let mut scripts = self.files.iter().map(|name| folder.join(name));
        let script = scripts.find(|script| (self.is_defined_in)(&read(script)))?;
        Some(ProjectTestCommand { command: self.command, script })
    }
}

fn has_test_target(makefile: &str) -> bool {
    let rules = makefile.lines().filter(|line| !line.starts_with(['\t', '#']));
    rules.filter_map(|line| line.split_once(':')).any(|(targets, rest)| {
        !rest.starts_with('=') && targets.split_whitespace().any(|target| target == "test")
    })
}
