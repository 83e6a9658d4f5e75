//! The reports of runners that write no JUnit XML by themselves: `go test -json`, `jest --json`, the
//! TAP of AVA and the TRX of .NET.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::expectations::budget::plain_output;
use accord_source::report::{Case, Status};
use serde::Deserialize;

use super::trx;
use crate::results::tail;

/// A case as JUnit XML would have it.
#[derive(Default)]
pub(super) struct OwnedCase {
    class: String,
    name: String,
    file: Option<String>,
    status: Status,
    detail: String,
}

impl OwnedCase {
    pub(super) fn as_case(&self) -> Case<'_> {
        Case {
            suites: &[],
            class: &self.class,
            name: &self.name,
            file: self.file.as_deref(),
            status: self.status,
            detail: &self.detail,
            is_from_node: false,
            is_parent: false,
        }
    }

    /// The case that stands for a whole file which has failed.
    fn of_file(file: &str, detail: &str) -> Self {
        let (name, detail) = (file.to_owned(), tail(&plain_output(detail)));
        Self { file: Some(name.clone()), name, status: Status::Failed, detail, ..Self::default() }
    }
}

/// The cases of `text`. `None` if it is in none of these formats.
pub(super) fn read(text: &str) -> Option<Vec<OwnedCase>> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    if text.starts_with('<') {
        let case = |trx::Run { class, method: name, status, message }| OwnedCase {
            class,
            name,
            file: None,
            status,
            detail: tail(&message),
        };
        return Some(trx::read(text)?.into_iter().map(case).collect());
    }
    from_jest(text).or_else(|| from_tap(text)).or_else(|| from_go(text))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<JestFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestFile {
    name: String,
    status: String,
    message: Option<String>,
    assertion_results: Vec<JestTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestTest {
    full_name: String,
    status: String,
    failure_messages: Option<Vec<String>>,
    invocations: Option<u32>,
}

fn from_jest(text: &str) -> Option<Vec<OwnedCase>> {
    let mut cases = Vec::new();
    for file in serde_json::from_str::<JestReport>(text).ok()?.test_results {
        let message = file.message.unwrap_or_default();
        let has_failed_test = file.assertion_results.iter().any(|test| test.status == "failed");
        if file.status == "failed" && !has_failed_test {
            cases.push(OwnedCase::of_file(&file.name, &message));
        }
        cases.extend(file.assertion_results.into_iter().map(|test| OwnedCase {
            class: String::new(),
            name: test.full_name,
            file: Some(file.name.clone()),
            status: match test.status.as_str() {
                "passed" if test.invocations > Some(1) => Status::Retried,
                "passed" => Status::Passed,
                "failed" => Status::Failed,
                _ => Status::Skipped,
            },
            detail: plain_output(&test.failure_messages.unwrap_or_default().join("\n")),
        }));
    }
    Some(cases)
}

fn from_tap(text: &str) -> Option<Vec<OwnedCase>> {
    let mut lines = text.lines();
    lines.find(|line| line.starts_with("TAP version "))?;
    let mut cases = Vec::<OwnedCase>::new();
    let mut has_plan = false;
    for line in lines {
        has_plan |= line.starts_with("1..");
        let Some(rest) = line.strip_prefix("ok ").or_else(|| line.strip_prefix("not ok ")) else {
            if let Some(last) = cases.last_mut().filter(|_| line.starts_with("    ")) {
                last.detail.extend([line.trim(), "\n"]);
            }
            continue;
        };
        let title = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        let title = title.strip_prefix("- ").unwrap_or(title);
        let directive = title.match_indices(" # ").find(|(at, _)| {
            let word = title[at + 3..].get(..4).unwrap_or_default();
            word.eq_ignore_ascii_case("skip") || word.eq_ignore_ascii_case("todo")
        });
        let (title, status) = match directive {
            Some((at, _)) => (&title[..at], Status::Skipped),
            None if line.starts_with("ok") => (title, Status::Passed),
            None => (title, Status::Failed),
        };
        cases.push(match title.split_once(" exited with a non-zero exit code") {
            Some((file, _)) if status == Status::Failed => OwnedCase::of_file(file, title),
            // With several files, AVA puts a short name of the file before each title.
            _ => {
                let name = title.rsplit(" › ").next().unwrap_or(title).to_owned();
                OwnedCase { name, status, ..OwnedCase::default() }
            }
        });
    }
    // Without its plan, the output was cut off.
    has_plan.then_some(cases)
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase", default)]
struct GoEvent {
    action: String,
    package: String,
    test: String,
    output: String,
    /// What a line of the compiler is about.
    import_path: String,
    failed_build: String,
}

/// A test or a package, as far as its events have been read.
#[derive(Default)]
struct GoRun {
    last_action: String,
    output: String,
}

fn from_go(text: &str) -> Option<Vec<OwnedCase>> {
    let mut runs = BTreeMap::<(String, String), GoRun>::new();
    let mut worst = BTreeMap::<(String, String), Status>::new();
    let mut builds = BTreeMap::<String, String>::new();
    for line in text.lines() {
        let event = match line.strip_prefix("FAIL\t").and_then(|rest| rest.split_once(' ')) {
            // Before Go 1.24, a package that does not build gets a line of plain text.
            Some((package, why)) => GoEvent {
                action: "fail".into(),
                package: package.into(),
                output: why.into(),
                ..GoEvent::default()
            },
            None => serde_json::from_str(line).unwrap_or_default(),
        };
        if event.package.is_empty() {
            builds.entry(event.import_path).or_default().push_str(&event.output);
            continue;
        }
        let key = (event.package, event.test);
        let run = runs.entry(key.clone()).or_default();
        run.output.push_str(&event.output);
        if !event.failed_build.is_empty() {
            run.output.push_str(builds.get(&event.failed_build).map_or("", String::as_str));
        }
        let status = match event.action.as_str() {
            "output" => continue,
            "pass" => Some(Status::Passed),
            "skip" => Some(Status::Skipped),
            "fail" => Some(Status::Failed),
            _ => None,
        };
        if let Some(status) = status {
            // `-count` runs a test several times.
            worst.entry(key).and_modify(|old| *old = status.max(*old)).or_insert(status);
        }
        run.last_action = event.action;
    }
    let mut cases = Vec::new();
    for (key, run) in &runs {
        let status = match run.last_action.as_str() {
            // It has ended the process, as `log.Fatal` does.
            "run" | "cont" => Some(Status::Failed),
            _ => worst.get(key).copied(),
        };
        let Some(status) = status else { continue };
        let detail = if status == Status::Passed { String::new() } else { tail(&run.output) };
        cases.push(OwnedCase {
            class: key.0.clone(),
            name: key.1.clone(),
            file: None,
            status,
            detail,
        });
    }
    // A package counts only if it has failed outside its tests, and is then called as gotestsum does.
    let failed = cases.iter().filter(|it| it.status == Status::Failed && !it.name.is_empty());
    let explained: BTreeSet<String> = failed.map(|it| it.class.clone()).collect();
    cases.retain(|it| {
        !it.name.is_empty() || (it.status == Status::Failed && !explained.contains(&it.class))
    });
    cases.iter_mut().filter(|it| it.name.is_empty()).for_each(|it| it.name = "TestMain".into());
    (!runs.is_empty()).then_some(cases)
}
