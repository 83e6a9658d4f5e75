//! A project's own test command, which stands in where accord knows no runner.

use accord_source::{Language, ProjectTestCommand, RepoPath};

use crate::{ReadError, Snapshot, read_text};

/// The project's own command that runs the file `test`: the nearest one in or above its folder.
pub fn project_test_command(
    files: &dyn Snapshot,
    test: &RepoPath,
) -> Result<Option<ProjectTestCommand>, ReadError> {
    let Some(runners) = Language::of(test).and_then(Language::runners) else { return Ok(None) };
    runners.project_command(&test.parent(), |path| files.has(path), &|path| hints(files, path))
}

/// Another tool's settings only give hints, so a file that cannot be read gives none.
pub fn hints(files: &dyn Snapshot, path: &RepoPath) -> String {
    let text = read_text(files, path).ok().flatten().and_then(Result::ok);
    text.unwrap_or_default().as_str().trim_start_matches('\u{feff}').to_owned()
}
