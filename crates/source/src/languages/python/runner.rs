//! Finds out whether a project uses pytest, and how it starts it.

use std::convert::Infallible;

use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::descriptor::{Read, ScriptKind};
use crate::path::RepoPath;

/// The files in which a project says what it needs.
pub(super) const MANIFESTS: [&str; 9] = [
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
    stands_alone,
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

/// A project of its own stands alone, unless it leaves pytest to one around it, as the member of a
/// workspace may. A `requirements.txt` or `pytest.ini` among the tests makes no project.
fn stands_alone(search: &RunnerSearch<'_>, folder: &RepoPath) -> bool {
    let checkout = search.checkout;
    let has_any =
        |folder: &RepoPath, names: &[&str]| names.iter().any(|it| checkout.has(folder, it));
    let names_pytest = |folder: &RepoPath| {
        has_any(folder, RUNNERS.runner_files) || mentions_pytest(folder, checkout.read)
    };
    has_any(folder, &["pyproject.toml", "setup.py", "Pipfile"])
        && (names_pytest(folder)
            || has_any(folder, &["uv.lock", "poetry.lock"])
            || !folder.upwards().any(|outer| names_pytest(&outer)))
}

/// `-k` takes every test that has one of the names in its own, and so every case of each.
fn select(tests: &[Vec<&str>]) -> Option<Vec<String>> {
    let names = tests.iter().map(|titles| titles.last().copied());
    Some(vec!["-k".into(), names.collect::<Option<Vec<_>>>()?.join(" or ")])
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
    // The members of a uv workspace share the lockfile at its top.
    let is_uv_workspace = |top: RepoPath| {
        checkout.has(&top, "uv.lock")
            && checkout.text(&top, "pyproject.toml").contains("tool.uv.workspace")
    };
    let program = if folder.upwards().any(is_uv_workspace) {
        "uv run --frozen --all-packages pytest"
    } else if checkout.has(folder, "uv.lock") {
        "uv run --frozen pytest"
    } else if checkout.has(folder, "poetry.lock") {
        "poetry run pytest"
    } else {
        // As `python -m pytest` would, but with the interpreter that pytest is installed for.
        "PYTHONPATH=.${PYTHONPATH:+:$PYTHONPATH} pytest"
    };
    // A coverage threshold cannot be met by the cited tests alone.
    let has_coverage = |outer: RepoPath| {
        MANIFESTS.iter().any(|name| checkout.text(&outer, name).contains("--cov"))
    };
    // pytest takes the nearest settings.
    let has_settings = |outer: &RepoPath| {
        let marks = ["[tool.pytest", "[tool:pytest", "[pytest]"];
        let has_mark = |text: String| marks.iter().any(|mark| text.contains(mark));
        MANIFESTS.iter().any(|name| has_mark(checkout.text(outer, name)))
    };
    let nearest = folder.upwards().find(has_settings).unwrap_or_else(|| folder.clone());
    let coverage = if has_coverage(nearest) { " --no-cov" } else { "" };
    let flags = "--continue-on-collection-errors -o cache_dir={junit}.cache --junitxml={junit}";
    Some(RunnerCommand {
        runner: Runner::new("pytest"),
        line: format!("{program} -q{coverage} {flags}"),
        file_arguments: " {files}",
        select,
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
