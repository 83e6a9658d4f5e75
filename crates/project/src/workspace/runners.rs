//! Finding out how a project runs its tests.

use accord_formats::RepoPath;
use accord_gate::{PYTHON_MANIFESTS, ProjectTestCommand, Snapshot, hints};
use accord_git::Disk;
use serde::Serialize;
use serde_json::Value;

use crate::Result;
use crate::workspace::program;

/// How far below the root a package is looked for, where the root has none.
const MAX_DEPTH: usize = 2;
const NOT_PACKAGES: [&str; 6] =
    ["node_modules", "vendor", "examples", "fixtures", "testdata", "third_party"];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Cargo,
    Pytest,
    Vitest,
    Jest,
    Node,
    Gotestsum,
}

impl Runner {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cargo => "cargo test",
            Self::Pytest => "pytest",
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Node => "node --test",
            Self::Gotestsum => "gotestsum",
        }
    }

    /// Whether it runs the tests of this file when it is started in `folder`.
    fn runs(self, folder: &RepoPath, test: &RepoPath) -> bool {
        test.is_within(folder)
            && match test.extension() {
                "rs" => self == Self::Cargo,
                "py" => self == Self::Pytest,
                "go" => self == Self::Gotestsum,
                _ => matches!(self, Self::Vitest | Self::Jest | Self::Node),
            }
    }
}

pub(crate) struct Found {
    pub(crate) runners: Vec<Runner>,
    /// For `proof.command`; cargo needs none.
    pub(crate) command: Option<String>,
    /// The folders in which `command` starts each runner.
    folders: Vec<(RepoPath, Runner)>,
}

impl Found {
    /// Whether `command` runs the tests of this file.
    pub(crate) fn covers(&self, test: &RepoPath) -> bool {
        self.folders.iter().any(|(folder, runner)| runner.runs(folder, test))
    }
}

/// A command that writes to `{junit}`, and what follows it to run only the cited files.
struct Recipe {
    runner: Runner,
    line: String,
    selection: &'static str,
}

struct Survey<'a> {
    disk: &'a Disk,
    files: Vec<RepoPath>,
    cited: &'a [&'a RepoPath],
}

/// `cited` are files that are known to hold tests. With some, only their runners are wanted.
pub(crate) fn find(disk: &Disk, cited: &[&RepoPath]) -> Result<Found> {
    let mut files = disk.list(&RepoPath::default())?;
    files.retain(|path| !path.parts().any(|part| NOT_PACKAGES.contains(&part)));
    files.sort();
    let survey = Survey { disk, files, cited };
    let mut folders: Vec<RepoPath> = survey.files.iter().map(RepoPath::parent).collect();
    // The name goes into a shell line as it is.
    let is_plain = |c: char| c.is_alphanumeric() || "/_-.".contains(c);
    folders.retain(|folder| {
        folder.parts().count() <= MAX_DEPTH
            && folder.as_str().chars().all(is_plain)
            && !folder.as_str().starts_with(['.', '-'])
    });
    folders.push(RepoPath::default());
    folders.sort();
    folders.dedup();
    let mut recipes: Vec<(&RepoPath, Recipe)> = Vec::new();
    for language in [Survey::python, Survey::script, Survey::go] {
        let start = recipes.len();
        for folder in &folders {
            let is_covered = recipes[start..].iter().any(|(outer, recipe)| {
                folder.is_within(outer) && recipe.runner != Runner::Gotestsum
            });
            if !is_covered {
                recipes.extend(language(&survey, folder).map(|recipe| (folder, recipe)));
            }
        }
    }
    recipes.retain(|(folder, recipe)| {
        cited.is_empty() || cited.iter().any(|test| recipe.runner.runs(folder, test))
    });
    let command = match &recipes[..] {
        [] => None,
        [(folder, recipe)] if folder.is_root() => Some([&recipe.line, recipe.selection].concat()),
        several => {
            let step = |(at, (folder, recipe)): (usize, &(&RepoPath, Recipe))| {
                let line = recipe.line.replace("{junit}", &format!("{{junit}}.{}", at + 1));
                if folder.is_root() { line } else { format!("(cd {folder} && {line})") }
            };
            Some(several.iter().enumerate().map(step).collect::<Vec<_>>().join("\n"))
        }
    };
    let has_cargo = survey.files.iter().any(|path| path.file_name() == "Cargo.toml");
    let mut runners = Vec::from_iter(has_cargo.then_some(Runner::Cargo));
    for (_, recipe) in &recipes {
        if !runners.contains(&recipe.runner) {
            runners.push(recipe.runner);
        }
    }
    let folders = recipes.iter().map(|(folder, it)| ((*folder).clone(), it.runner)).collect();
    Ok(Found { runners, command, folders })
}

impl Survey<'_> {
    fn has(&self, folder: &RepoPath, name: &str) -> bool {
        self.files.binary_search(&folder.join(name)).is_ok()
    }

    fn hints(&self, folder: &RepoPath, name: &str) -> String {
        hints(self.disk, &folder.join(name))
    }

    fn python(&self, folder: &RepoPath) -> Option<Recipe> {
        let is_package = PYTHON_MANIFESTS.iter().any(|name| self.has(folder, name));
        // A project that shows no sign of pytest may have a way of its own.
        let has_own = || {
            ProjectTestCommand::of(self.disk, &folder.join("a.py")).is_ok_and(|own| own.is_some())
        };
        if (!is_package && !folder.is_root()) || has_own() {
            return None;
        }
        let texts = PYTHON_MANIFESTS.iter().map(|name| self.hints(folder, name));
        let text = texts.collect::<Vec<_>>().join("\n");
        let is_test = |path: &RepoPath| {
            let stem = path.stem();
            let is_near = path.parent() == *folder
                || ["tests", "test"].iter().any(|name| path.is_within(&folder.join(name)));
            path.extension() == "py"
                && (stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest")
                && (is_near || is_package && !folder.is_root() && path.is_within(folder))
        };
        let has_settings = ["pytest.ini", "pytest.toml"].iter().any(|name| self.has(folder, name));
        let is_cited = |test: &&RepoPath| Runner::Pytest.runs(folder, test);
        let has_tests = self.files.iter().any(is_test)
            || ((is_package || self.is_loose_python()) && self.cited.iter().any(is_cited));
        if !text.contains("pytest") && !has_settings && !has_tests {
            return None;
        }
        let program = if self.has(folder, "uv.lock") {
            "uv run --frozen pytest"
        } else if self.has(folder, "poetry.lock") {
            "poetry run pytest"
        } else {
            // As `python -m pytest` would, but with the interpreter that pytest is installed for.
            "PYTHONPATH=.${PYTHONPATH:+:$PYTHONPATH} pytest"
        };
        // A coverage threshold cannot be met by the cited tests alone.
        let coverage = if text.contains("--cov") { " --no-cov" } else { "" };
        let flags = "--continue-on-collection-errors -o cache_dir={junit}.cache --junitxml={junit}";
        let line = format!("{program} -q{coverage} {flags}");
        Some(Recipe { runner: Runner::Pytest, line, selection: " {files}" })
    }

    fn is_loose_python(&self) -> bool {
        !self.files.iter().any(|path| PYTHON_MANIFESTS.contains(&path.file_name()))
    }

    fn script(&self, folder: &RepoPath) -> Option<Recipe> {
        let manifest: Value =
            serde_json::from_str(&self.hints(folder, "package.json")).unwrap_or_default();
        let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
        let words: Vec<&str> = script.split_whitespace().collect();
        let depends_on = |name: &str| {
            ["devDependencies", "dependencies"].iter().any(|list| !manifest[list][name].is_null())
        };
        let is_node = words.contains(&"node") && words.contains(&"--test");
        // The `test` script decides between runners that are both installed.
        let is_named = is_node || words.contains(&"vitest") || words.contains(&"jest");
        let uses = |name: &str| if is_named { words.contains(&name) } else { depends_on(name) };
        let imports_node_test = || {
            let tests = self.files.iter().filter(|path| {
                path.as_str().contains("test") && ["js", "mjs", "cjs"].contains(&path.extension())
            });
            let mut tests = tests.take(20);
            tests.any(|path| self.hints(folder, path.as_str()).contains("node:test"))
        };
        let (runner, line, selection) = if uses("vitest") {
            let line = "CI=true NO_COLOR=1 npx --no-install vitest run --no-cache \
                        --coverage.enabled=false --reporter=junit --outputFile={junit}";
            (Runner::Vitest, line.to_owned(), " {files}")
        } else if uses("jest") && depends_on("jest-junit") {
            let line = "JEST_JUNIT_OUTPUT_FILE={junit} npx --no-install jest --ci \
                        --coverage=false --reporters=default --reporters=jest-junit";
            (Runner::Jest, line.to_owned(), " --runTestsByPath {files}")
        } else if is_node || folder.is_root() && !uses("jest") && imports_node_test() {
            let line = format!(
                "node{} --test --test-reporter=junit --test-reporter-destination={{junit}}",
                loaders(&words)
            );
            (Runner::Node, line, " {files}")
        } else {
            return None;
        };
        Some(Recipe { runner, line, selection })
    }

    fn go(&self, folder: &RepoPath) -> Option<Recipe> {
        if !self.has(folder, "go.mod") {
            return None;
        }
        let program = if self.hints(folder, "go.mod").contains("gotest.tools/gotestsum") {
            "go run gotest.tools/gotestsum"
        } else if program::exists(&self.disk.0, "gotestsum") {
            "gotestsum"
        } else {
            return None;
        };
        let line = format!("{program} --junitfile {{junit}} -- -count=1 ./...");
        Some(Recipe { runner: Runner::Gotestsum, line, selection: "" })
    }
}

/// The flags of a `node --test` script that its tests cannot load without.
fn loaders(words: &[&str]) -> String {
    let takes_value = |word: &str| ["--import", "--require", "-r", "--loader"].contains(&word);
    let own = words.iter().skip_while(|word| **word != "node");
    let own: Vec<&str> =
        own.take_while(|word| !["&&", "||", "|", ";"].contains(word)).copied().collect();
    let needed = own.windows(2).filter(|pair| {
        takes_value(pair[0])
            || takes_value(pair[1].split('=').next().unwrap_or_default())
            || pair[1].starts_with("--experimental-") && !pair[1].contains("coverage")
    });
    needed.map(|pair| format!(" {}", pair[1])).collect()
}
