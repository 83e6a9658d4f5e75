//! Finds out which runner a package is tested with, and how that writes a report.

use serde_json::Value;

use crate::descriptor::ScriptKind;
use crate::descriptor::runner::{
    Runner, RunnerCommand, RunnerSearch, Runners, SecondRunner, Select,
};
use crate::path::RepoPath;

const RUNNER_NAMES: [&str; 5] = ["vitest", "jest", "mocha", "ava", "cucumber-js"];

const NPM: ScriptKind =
    ScriptKind { files: &["package.json"], command: "npm test", is_defined_in: has_test_script };

pub(super) const RUNNERS: Runners = Runners {
    find,
    stands_alone,
    second: Some(SecondRunner { find: find_playwright, takes: is_for_playwright }),
    // Jest's report then names files, those that do not load, and tests in its usual way.
    environment: &[
        ("JEST_JUNIT_CLASSNAME", "{classname} {title}"),
        ("JEST_JUNIT_TITLE", "{classname} {title}"),
        ("JEST_JUNIT_ANCESTOR_SEPARATOR", " "),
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

/// The name of the file in `folder` that has the settings of `runner`.
fn settings_of(search: &RunnerSearch<'_>, folder: &RepoPath, runner: &str) -> Option<String> {
    let endings = ["js", "mjs", "cjs", "ts", "mts", "cts", "json"];
    let mut names = endings.iter().map(|ending| format!("{runner}.config.{ending}"));
    names.find(|name| search.checkout.has(folder, name))
}

/// A package stands alone if it has a `test` script or a runner's settings. One that only depends
/// on a runner is run under the settings of the workspace around it.
fn stands_alone(search: &RunnerSearch<'_>, folder: &RepoPath) -> bool {
    let checkout = search.checkout;
    let has_settings = |runner| settings_of(search, folder, runner).is_some();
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
    let is_bun = words.windows(2).any(|pair| pair == ["bun", "test"]);
    let is_named = is_node || is_bun || RUNNER_NAMES.iter().any(|name| words.contains(name));
    let uses = |name: &str| if is_named { words.contains(&name) } else { depends_on(name) };
    let imports_node_test = || {
        let tests = checkout.files.iter().filter(|path| {
            path.as_str().contains("test") && ["js", "mjs", "cjs"].contains(&path.extension())
        });
        let mut tests = tests.take(20);
        tests.any(|path| checkout.text(folder, path.as_str()).contains("node:test"))
    };
    // What follows `npm test --` goes to the last command of the script. The script's other
    // commands, variables and flags then apply as they do for the project's own people.
    let last =
        words.rsplit(|word| ["&&", "||", "|", ";"].contains(word)).next().unwrap_or_default();
    let through_script = |name: &str| {
        if !has_test_script(&checkout.text(folder, "package.json")) {
            return depends_on(name).then(|| format!("npx --no-install {name}"));
        }
        let can_take_more = !last.iter().any(|it| it.starts_with("--watch") || it.starts_with('>'));
        (last.contains(&name) && can_take_more).then(|| "npm test --silent --".to_owned())
    };
    let by_title: Select = |tests| select_by_title("--testNamePattern", tests);
    let command = |runner, line: String, file_arguments, select| {
        Some(RunnerCommand { runner, line, file_arguments, select })
    };
    let has_bun_lock = ["bun.lock", "bun.lockb"].iter().any(|name| checkout.has(folder, name));
    if uses("vitest") {
        let line = "CI=true NO_COLOR=1 npx --no-install vitest run --no-cache \
                    --coverage.enabled=false --reporter=junit --outputFile={junit}";
        command(Runner::new("vitest"), line.into(), " {files}", by_title)
    } else if uses("jest") && depends_on("jest-junit") {
        let line = "JEST_JUNIT_OUTPUT_FILE={junit} npx --no-install jest --ci \
                    --coverage=false --reporters=default --reporters=jest-junit";
        command(Runner::new("jest"), line.into(), " --runTestsByPath {files}", by_title)
    } else if let Some(start) = through_script("jest") {
        // Jest takes a flag that is given twice for a list.
        let coverage = if script.contains("overage") { "" } else { " --coverage=false" };
        let line = format!("CI=true {start}{coverage} --json --outputFile={{junit}}");
        command(Runner::new("jest"), line, " --runTestsByPath {files}", by_title)
    } else if let Some(start) = through_script("mocha") {
        let line = format!("{start} --reporter xunit --reporter-option output={{junit}}");
        // Any file that the script loads may have hooks for all the others.
        let files = if last.contains(&"mocha") { "" } else { " {files}" };
        command(Runner::new("mocha"), line, files, |tests| select_by_title("--grep", tests))
    } else if let Some(start) = through_script("ava") {
        command(Runner::new("ava"), format!("{start} --tap"), " {files} > {junit}", |_| None)
    } else if let Some(start) = through_script("cucumber-js") {
        command(Runner::new("cucumber"), format!("{start} --format junit:{{junit}}"), "", |_| None)
    } else if is_bun || (has_bun_lock && script.is_empty()) {
        let line = "bun test --reporter=junit --reporter-outfile={junit}".into();
        let select: Select = |tests| select_by_title("--test-name-pattern", tests);
        command(Runner::new("bun").shown_as("bun test"), line, " {files}", select)
    } else if is_node || folder.is_root() && !uses("jest") && imports_node_test() {
        let flags = "--test --test-reporter=junit --test-reporter-destination={junit}";
        let line = format!("node{} {flags}", loader_flags(&words));
        // A subtest runs only if its parent does, and so gets its result from the whole file.
        let select: Select = |tests| select_by_title("--test-name-pattern", tests);
        command(Runner::new("node").shown_as("node --test"), line, " {files}", select)
    } else {
        None
    }
}

fn find_playwright(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    let is_used = settings_of(search, folder, "playwright").is_some()
        || (search.checkout.has(folder, "package.json")
            && search.checkout.text(folder, "package.json").contains("\"@playwright/test\""));
    // Its report calls a test that passes on a retry a plain pass.
    is_used.then(|| RunnerCommand {
        runner: Runner::new("playwright"),
        line: "PLAYWRIGHT_JUNIT_OUTPUT_NAME={junit} npx --no-install playwright test --retries=0 \
               --reporter=junit --output={junit}.results"
            .into(),
        file_arguments: " {files}",
        select: |tests| select_by_title("--grep", tests),
    })
}

/// Whether `file` imports Playwright's `test`, or lies in the folder that its settings name.
fn is_for_playwright(search: &RunnerSearch<'_>, folder: &RepoPath, file: &RepoPath) -> bool {
    let test_folder = || {
        let settings = search.checkout.text(folder, &settings_of(search, folder, "playwright")?);
        let (_, rest) = settings.split_once("testDir")?;
        folder.resolve(rest.lines().next()?.split(['"', '\'', '`']).nth(1)?)
    };
    let text = (search.checkout.read)(file);
    // Without an import of its own, `test` is another runner's global.
    let imports_test =
        |line: &str| line.contains("test") && line.contains("./") && line.contains('{');
    text.contains("@playwright/test")
        || (test_folder().is_some_and(|tests| file.is_within(&tests))
            && !text.contains("vitest")
            && text.lines().any(imports_test))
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
