//! A project's own test command, which stands in where accord knows no runner.

use accord_formats::RepoPath;
use serde_json::Value;

use crate::{ReadError, Snapshot, read_text};

const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// The files in which a Python project says what it needs.
pub const PYTHON_MANIFESTS: [&str; 9] = [
    "pyproject.toml",
    "pytest.ini",
    "pytest.toml",
    "setup.cfg",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "setup.py",
    "Pipfile",
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProjectTestCommand {
    pub command: &'static str,
    /// The file that says what the command does. It runs in that file's folder.
    pub script: RepoPath,
}

impl ProjectTestCommand {
    /// The nearest one at or above the file `test`.
    pub fn of(files: &dyn Snapshot, test: &RepoPath) -> Result<Option<Self>, ReadError> {
        let is_python = match test.extension() {
            // Their toolchains run tests.
            "rs" | "go" => return Ok(None),
            other => other == "py",
        };
        for folder in test.ancestors() {
            let script = folder.join("package.json");
            if !is_python && has_test_script(&hints(files, &script)) {
                return Ok(Some(Self { command: "npm test", script }));
            }
            if is_python && uses_pytest(files, &folder)? {
                return Ok(None);
            }
            for script in MAKEFILES.map(|name| folder.join(name)) {
                if has_test_target(&hints(files, &script)) {
                    return Ok(Some(Self { command: "make test", script }));
                }
            }
        }
        Ok(None)
    }

    pub(crate) fn may_be_defined_in(path: &RepoPath) -> bool {
        path.file_name() == "package.json" || MAKEFILES.contains(&path.file_name())
    }
}

/// Another tool's settings only give hints, so a file that cannot be read gives none.
pub fn hints(files: &dyn Snapshot, path: &RepoPath) -> String {
    let text = read_text(files, path).ok().flatten().and_then(Result::ok);
    text.unwrap_or_default().as_str().trim_start_matches('\u{feff}').to_owned()
}

/// `npm init` writes one that only says that there is none.
fn has_test_script(manifest: &str) -> bool {
    let manifest: Value = serde_json::from_str(manifest).unwrap_or_default();
    manifest["scripts"]["test"].as_str().is_some_and(|line| !line.contains("no test specified"))
}

fn has_test_target(makefile: &str) -> bool {
    let rules = makefile.lines().filter(|line| !line.starts_with(['\t', '#']));
    rules.filter_map(|line| line.split_once(':')).any(|(targets, rest)| {
        !rest.starts_with('=') && targets.split_whitespace().any(|target| target == "test")
    })
}

fn uses_pytest(files: &dyn Snapshot, folder: &RepoPath) -> Result<bool, ReadError> {
    for name in PYTHON_MANIFESTS.iter().chain(&MAKEFILES).chain(&["conftest.py"]) {
        let path = folder.join(name);
        let is_its_own = name.starts_with("pytest") || name.starts_with("conftest");
        if (is_its_own && files.has(&path)?) || hints(files, &path).contains("pytest") {
            return Ok(true);
        }
    }
    Ok(false)
}
