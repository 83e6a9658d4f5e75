//! Finds out whether a project uses pytest, and how it starts it.

use std::convert::Infallible;

use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::descriptor::{Read, ScriptKind};
use crate::path::RepoPath;

/// The files in which a project says what it needs.
const MANIFESTS: [&str; 9] = [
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

pub(super) const RUNNERS: Runners = Runners {
    find,
    // No `__pycache__` is left in the work tree.
    environment: &[("PYTHONDONTWRITEBYTECODE", "1")],
    runner_files: &["pytest.ini", "pytest.toml", "conftest.py"],
    mentions_runner: mentions_pytest,
    ..Runners::MAKE_ONLY
};

fn mentions_pytest(folder: &RepoPath, read: Read<'_>) -> bool {
    let mut names = MANIFESTS.iter().chain(ScriptKind::MAKE.files);
    names.any(|name| read(&folder.join(name)).contains("pytest"))
}

/// Whether pytest collects a file of this name by default.
pub(super) fn is_named_as_test(path: &RepoPath) -> bool {
    path.stem().starts_with("test_") || path.stem().ends_with("_test")
}

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    let checkout = search.checkout;
    let is_package = MANIFESTS.iter().any(|name| checkout.has(folder, name));
    if (!is_package && !folder.is_root()) || has_own_command(search, folder) {
        return None;
    }
    let settings = MANIFESTS.map(|name| checkout.text(folder, name)).join("\n");
    let has_own_settings =
        ["pytest.ini", "pytest.toml"].iter().any(|name| checkout.has(folder, name));
    if !settings.contains("pytest") && !has_own_settings && !has_tests(search, folder, is_package) {
        return None;
    }
    let program = if checkout.has(folder, "uv.lock") {
        "uv run --frozen pytest"
    } else if checkout.has(folder, "poetry.lock") {
        "poetry run pytest"
    } else {
        // As `python -m pytest` would, but with the interpreter that pytest is installed for.
        "PYTHONPATH=.${PYTHONPATH:+:$PYTHONPATH} pytest"
    };
    // A coverage threshold cannot be met by the cited tests alone.
    let coverage = if settings.contains("--cov") { " --no-cov" } else { "" };
    let flags = "--continue-on-collection-errors -o cache_dir={junit}.cache --junitxml={junit}";
    Some(RunnerCommand {
        runner: Runner::new("pytest"),
        line: format!("{program} -q{coverage} {flags}"),
        file_arguments: " {files}",
    })
}

/// Whether the project shows no sign of pytest, and has a way of its own to run tests.
fn has_own_command(search: &RunnerSearch<'_>, folder: &RepoPath) -> bool {
    let checkout = search.checkout;
    let exists = |path: &RepoPath| Ok::<_, Infallible>(checkout.files.binary_search(path).is_ok());
    let Ok(script) = RUNNERS.project_command(folder, exists, checkout.read);
    script.is_some()
}

/// Whether there are test files, or cited files, that belong to `folder`.
fn has_tests(search: &RunnerSearch<'_>, folder: &RepoPath, is_package: bool) -> bool {
    let files = search.checkout.files;
    let is_inside = |path: &RepoPath| path.extension() == "py" && path.is_within(folder);
    let is_near = |path: &RepoPath| {
        path.parent() == *folder
            || ["tests", "test"].iter().any(|name| path.is_within(&folder.join(name)))
    };
    let is_test = |path: &RepoPath| {
        is_inside(path)
            && (is_named_as_test(path) || path.stem() == "conftest")
            && (is_near(path) || is_package && !folder.is_root())
    };
    let has_packages = || files.iter().any(|path| MANIFESTS.contains(&path.file_name()));
    files.iter().any(is_test)
        || ((is_package || !has_packages()) && search.cited.iter().any(|path| is_inside(path)))
}
