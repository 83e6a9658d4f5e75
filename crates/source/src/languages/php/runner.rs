//! Finds out whether PHPUnit runs a package's tests, and whether Composer installs it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::path::RepoPath;

const SETTINGS: &[&str] = &["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];

pub(super) const RUNNERS: Runners = Runners {
    find,
    stands_alone: |search, folder| search.checkout.has(folder, "composer.lock"),
    runner_files: SETTINGS,
    ..Runners::MAKE_ONLY
};

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    let checkout = search.checkout;
    let text = checkout.text(folder, "composer.json");
    let manifest: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let requires =
        |name: &str| ["require", "require-dev"].iter().any(|it| !manifest[it][name].is_null());
    let has_settings = SETTINGS.iter().any(|name| checkout.has(folder, name));
    let programs = manifest["config"]["bin-dir"].as_str().filter(|it| *it == "bin");
    let installed = &format!("{}/phpunit", programs.unwrap_or("vendor/bin"));
    let program = if requires("phpunit/phpunit") {
        installed
    } else if !has_settings {
        return None;
    } else if requires("symfony/phpunit-bridge") {
        "vendor/bin/simple-phpunit"
    } else if manifest.is_null() || (search.is_installed)("phpunit") {
        "phpunit"
    } else {
        // Another package brings it.
        installed
    };
    Some(RunnerCommand {
        runner: Runner::new("phpunit").selecting(),
        line: format!("{program} --do-not-cache-result --log-junit {{junit}}"),
        // Before version 10, PHPUnit runs only the first file that it is given.
        file_arguments: if has_settings { "" } else { " tests" },
        select: |tests| {
            let names =
                BTreeSet::from_iter(tests.iter().filter_map(|titles| titles.last().copied()));
            Some(vec!["--filter".into(), format!("/::({})\\b/", Vec::from_iter(names).join("|"))])
        },
    })
}
