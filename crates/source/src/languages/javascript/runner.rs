//! Finds out whether a package is tested with Vitest, Jest or `node --test`.

use serde_json::Value;

use crate::descriptor::ScriptKind;
use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::path::RepoPath;

const NPM: ScriptKind =
    ScriptKind { files: &["package.json"], command: "npm test", is_defined_in: has_test_script };

pub(super) const RUNNERS: Runners = Runners {
    find,
    stands_alone,
    // Jest's report then names files, and those that do not load.
    environment: &[
        ("JEST_JUNIT_ADD_FILE_ATTRIBUTE", "true"),
        ("JEST_JUNIT_REPORT_TEST_SUITE_ERRORS", "true"),
    ],
    scripts: &[NPM, ScriptKind::MAKE],
    ..Runners::MAKE_ONLY
};

/// Whether a `package.json` has a `test` script, other than the one from `npm init` that only
/// fails.
fn has_test_script(manifest: &str) -> bool {
    let manifest: Value = serde_json::from_str(manifest).unwrap_or_default();
    manifest["scripts"]["test"].as_str().is_some_and(|line| !line.contains("no test specified"))
}

fn manifest(search: &RunnerSearch<'_>, folder: &RepoPath) -> Value {
    serde_json::from_str(&search.checkout.text(folder, "package.json")).unwrap_or_default()
}

/// A package stands alone if it has a `test` script or a runner's settings. One that only depends
/// on a runner is run under the settings of the workspace around it.
fn stands_alone(search: &RunnerSearch<'_>, folder: &RepoPath) -> bool {
    let checkout = search.checkout;
    let has_settings = |runner: &str| {
        let endings = ["js", "mjs", "cjs", "ts", "mts", "cts", "json"];
        endings.iter().any(|ending| checkout.has(folder, &format!("{runner}.config.{ending}")))
    };
    checkout.has(folder, "package.json")
        && (has_test_script(&checkout.text(folder, "package.json"))
            || !manifest(search, folder)["jest"].is_null()
            || (["vitest", "vite", "jest"].into_iter().any(has_settings)
                && find(search, folder).is_some()))
}

/// `flag` with a pattern for every title that ends as one of `tests` does. The suites are left out,
/// since their titles may be computed.
fn select_by_title(flag: &str, tests: &[Vec<&str>]) -> Option<Vec<String>> {
    let pattern = |titles: &Vec<&str>| {
        let title = titles.last().filter(|it| !it.is_empty() && !it.contains(['%', '$', '\\']))?;
        let escaped = title.chars().map(|c| match c {
            ' ' => r"\s+".to_owned(),
            _ if "^.*+?()[]{}|/".contains(c) => format!("\\{c}"),
            _ => c.to_string(),
        });
        Some(escaped.collect::<String>())
    };
    let patterns = tests.iter().map(pattern).collect::<Option<Vec<_>>>()?;
    Some(vec![format!(r"{flag}=({})\s*$", patterns.join("|"))])
}

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    let checkout = search.checkout;
    let manifest = manifest(search, folder);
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
        let tests = checkout.files.iter().filter(|path| {
            path.as_str().contains("test") && ["js", "mjs", "cjs"].contains(&path.extension())
        });
        let mut tests = tests.take(20);
        tests.any(|path| checkout.text(folder, path.as_str()).contains("node:test"))
    };
    if uses("vitest") {
        let line = "CI=true NO_COLOR=1 npx --no-install vitest run --no-cache \
                    --coverage.enabled=false --reporter=junit --outputFile={junit}";
        Some(RunnerCommand {
            runner: Runner::new("vitest"),
            line: line.into(),
            file_arguments: " {files}",
            select: |tests| select_by_title("--testNamePattern", tests),
        })
    } else if uses("jest") && depends_on("jest-junit") {
        let line = "JEST_JUNIT_OUTPUT_FILE={junit} npx --no-install jest --ci \
                    --coverage=false --reporters=default --reporters=jest-junit";
        Some(RunnerCommand {
            runner: Runner::new("jest"),
            line: line.into(),
            file_arguments: " --runTestsByPath {files}",
            select: |tests| select_by_title("--testNamePattern", tests),
        })
    } else if is_node || folder.is_root() && !uses("jest") && imports_node_test() {
        let flags = "--test --test-reporter=junit --test-reporter-destination={junit}";
        Some(RunnerCommand {
            runner: Runner::new("node").shown_as("node --test"),
            line: format!("node{} {flags}", loader_flags(&words)),
            file_arguments: " {files}",
            // A subtest runs only if its parent does, so the outermost title is selected.
            select: |tests| {
                let outermost = tests.iter().map(|titles| titles.iter().copied().take(1).collect());
                select_by_title("--test-name-pattern", &Vec::from_iter(outermost))
            },
        })
    } else {
        None
    }
}

/// The flags of a `node --test` script that its tests cannot load without.
fn loader_flags(words: &[&str]) -> String {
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
