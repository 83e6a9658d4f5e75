//! Finding out how a project runs its tests.

use accord_formats::RepoPath;
use accord_gate::Snapshot;
use serde::Serialize;
use serde_json::Value;

use crate::project::Editor;
use crate::{Result, Warning, program};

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
}

pub(super) struct Found {
    pub(super) runners: Vec<Runner>,
    /// For `proof.command`; cargo needs none.
    pub(super) command: Option<String>,
    /// Tests that cannot be run as things are.
    pub(super) warnings: Vec<Warning>,
}

/// A command that writes to `{junit}`, and what follows it to run only the cited files.
struct Recipe {
    runner: Runner,
    line: String,
    selection: &'static str,
}

struct Survey<'a> {
    editor: &'a Editor,
    files: Vec<RepoPath>,
    warnings: Vec<Warning>,
}

pub(super) fn find(editor: &Editor, has_cargo: bool) -> Result<Found> {
    let mut files = editor.disk.list(&RepoPath::default())?;
    files.retain(|path| !path.parts().any(|part| NOT_PACKAGES.contains(&part)));
    let mut survey = Survey { editor, files, warnings: Vec::new() };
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
                recipes.extend(language(&mut survey, folder).map(|recipe| (folder, recipe)));
            }
        }
    }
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
    let has_cargo = has_cargo || survey.files.iter().any(|path| path.file_name() == "Cargo.toml");
    let mut runners = Vec::from_iter(has_cargo.then_some(Runner::Cargo));
    for (_, recipe) in &recipes {
        if !runners.contains(&recipe.runner) {
            runners.push(recipe.runner);
        }
    }
    Ok(Found { runners, command, warnings: survey.warnings })
}

impl Survey<'_> {
    fn has(&self, folder: &RepoPath, name: &str) -> bool {
        self.files.contains(&folder.join(name))
    }

    fn python(&mut self, folder: &RepoPath) -> Option<Recipe> {
        let settings = ["pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini"];
        let others = ["requirements.txt", "requirements-dev.txt", "setup.py", "Pipfile"];
        let is_package = settings.iter().chain(&others).any(|name| self.has(folder, name));
        if !is_package && !folder.is_root() {
            return None;
        }
        let texts = settings.iter().chain(&others).map(|name| self.editor.hints(folder, name));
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
        if !text.contains("pytest") && !has_settings && !self.files.iter().any(is_test) {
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

    fn script(&mut self, folder: &RepoPath) -> Option<Recipe> {
        let path = folder.join("package.json");
        let manifest: Value =
            serde_json::from_str(&self.editor.hints(folder, "package.json")).unwrap_or_default();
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
            tests.any(|path| self.editor.hints(folder, path.as_str()).contains("node:test"))
        };
        let (runner, line, selection) = if uses("vitest") {
            let line = "CI=true NO_COLOR=1 npx --no-install vitest run --no-cache \
                        --coverage.enabled=false --reporter=junit --outputFile={junit}";
            (Runner::Vitest, line.to_owned(), " {files}")
        } else if uses("jest") && depends_on("jest-junit") {
            let line = "JEST_JUNIT_OUTPUT_FILE={junit} npx --no-install jest --ci \
                        --coverage=false --reporters=default --reporters=jest-junit";
            (Runner::Jest, line.to_owned(), " --runTestsByPath {files}")
        } else if uses("jest") {
            self.warnings.push(Warning::new(
                format!("{path} has jest but not jest-junit, so accord cannot read its results"),
                "run `npm install --save-dev jest-junit`, then set `proof.command`",
            ));
            return None;
        } else if is_node || folder.is_root() && imports_node_test() {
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

    fn go(&mut self, folder: &RepoPath) -> Option<Recipe> {
        if !self.has(folder, "go.mod") {
            return None;
        }
        let program = if self.editor.hints(folder, "go.mod").contains("gotest.tools/gotestsum") {
            "go run gotest.tools/gotestsum"
        } else if program::exists(&self.editor.disk.0, "gotestsum") {
            "gotestsum"
        } else {
            let module = folder.join("go.mod");
            self.warnings.push(Warning::new(
                format!(
                    "accord reads the results of {module} through gotestsum, which is not on PATH"
                ),
                "install it, then set `proof.command` to `gotestsum --junitfile {junit} -- \
                 -count=1 ./...`",
            ));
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
