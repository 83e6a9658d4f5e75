//! A project's own test command, which is used where accord knows no runner.

use accord_source::{Language, ProjectTestCommand, RepoPath};

use crate::documents::{ReadError, Snapshot, read_text};

/// The project's own command that runs the file `test`: the nearest one in or above its folder.
pub fn project_test_command(
    files: &dyn Snapshot,
    test: &RepoPath,
) -> Result<Option<ProjectTestCommand>, ReadError> {
    let Some(runners) = Language::of(test).and_then(Language::runners) else { return Ok(None) };
    runners
        .project_command(&test.parent(), |path| files.has(path), &|path| read_or_empty(files, path))
}

/// The text of another tool's settings file. It is empty if the file cannot be read, since such a
/// file only gives hints.
pub fn read_or_empty(files: &dyn Snapshot, path: &RepoPath) -> String {
    let text = read_text(files, path).ok().flatten().and_then(Result::ok);
    text.unwrap_or_default().as_str().trim_start_matches('\u{feff}').to_owned()
}
