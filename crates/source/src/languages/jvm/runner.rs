//! Finds out whether Maven or Gradle runs a project's tests.

use std::collections::BTreeSet;

use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::languages::build_folders::{ignoring, unignored};
use crate::path::RepoPath;

pub(super) const JAVA_RUNNERS: Runners = Runners {
    find: |search, folder| {
        find(search, folder).filter(|_| has(search, "java") || !has(search, "kt"))
    },
    stands_alone: |search, folder| SETTINGS.iter().any(|name| search.checkout.has(folder, name)),
    environment: &[("ACCORD_GRADLE_REPORT", include_str!("report.gradle"))],
    runner_files: &["pom.xml", "build.gradle", "build.gradle.kts"],
    ..Runners::MAKE_ONLY
};

pub(super) const KOTLIN_RUNNERS: Runners = Runners {
    find: |search, folder| find(search, folder).filter(|_| has(search, "kt")),
    ..JAVA_RUNNERS
};

const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

/// Writes `report.gradle` to the folder that is to get the reports.
const GRADLE_SCRIPT: &str =
    "mkdir {junit} && printf %s \"$ACCORD_GRADLE_REPORT\" >{junit}/init.gradle";

fn has(search: &RunnerSearch<'_>, extension: &str) -> bool {
    search.checkout.files.iter().any(|file| file.extension() == extension)
}

fn is_gradle_file(file: &RepoPath) -> bool {
    ["build.gradle", "build.gradle.kts"].contains(&file.file_name())
        || SETTINGS.contains(&file.file_name())
}

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    let checkout = search.checkout;
    let has = |name: &str| checkout.has(folder, name);
    let has_gradle = SETTINGS.into_iter().chain(["build.gradle", "build.gradle.kts"]).any(has);
    if has("pom.xml") && !(has_gradle && has("gradlew")) {
        let built = unignored(checkout, folder, |it| it.file_name() == "pom.xml", &["target"]);
        let program = if has("mvnw") { "./mvnw" } else { "mvn" };
        return Some(RunnerCommand {
            runner: Runner::new("maven")
                .selecting()
                .writing_to("**/target/surefire-reports/TEST-*.xml"),
            // Without the flag, a failure in one module keeps those after it from being tested.
            line: format!("{}{program} -B test -Dmaven.test.failure.ignore", ignoring(&built)),
            file_arguments: "",
            select: |tests| {
                let only = format!("-Dtest={}", class_patterns(tests)?.join(","));
                let others = ["-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"];
                Some([only].into_iter().chain(others.map(String::from)).collect())
            },
        });
    }
    if !has_gradle {
        return None;
    }
    let built = ignoring(&unignored(checkout, folder, is_gradle_file, &["build", ".gradle"]));
    let program = if has("gradlew") { "./gradlew" } else { "gradle" };

    Some(RunnerCommand {
        runner: Runner::new("gradle").selecting(),
        line: format!(
            "{built}{GRADLE_SCRIPT} && {program} --no-daemon --continue \
             -Dorg.gradle.configuration-cache=false --init-script {{junit}}/init.gradle test"
        ),
        file_arguments: "",
        select: select_in_gradle,
    })
}

fn select_in_gradle(tests: &[Vec<&str>]) -> Option<Vec<String>> {
    let patterns = class_patterns(tests)?.into_iter();
    Some(patterns.flat_map(|class| ["--tests".into(), format!("*{class}")]).collect())
}

/// The outermost class of each test, with a `*` for the classes nested in it.
fn class_patterns(tests: &[Vec<&str>]) -> Option<Vec<String>> {
    let pattern = |titles: &Vec<&str>| {
        let scopes = titles.split_last()?.1;
        Some(format!("{}*", scopes.iter().find(|it| it.starts_with(char::is_uppercase))?))
    };
    Some(Vec::from_iter(tests.iter().map(pattern).collect::<Option<BTreeSet<_>>>()?))
}
