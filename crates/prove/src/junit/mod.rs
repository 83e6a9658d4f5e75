//! Tests that `proof.command` runs, and whose results are looked up in its JUnit report.
//!
//! How a report names a language's tests is up to that language's descriptor.

mod command;
mod matching;
mod origins;
mod report;
mod report_files;
mod report_path;
mod test_files;
mod title_index;

use std::collections::BTreeMap;

use accord_formats::RepoPath;
use accord_gate::{Outcome, Target, TestRun};
use accord_source::runner::RunnerCommand;
use accord_source::{Definition, Language, Scope, TestState};

use crate::job::Job;
use crate::process::Interrupted;
use crate::results::{TestResults, not_run, tail};
use command::{CommandRun, NoReport, TestCommand, broken};
use matching::{CitedTest, Search};
use origins::Origins;
use report::Report;
pub use report_files::report_files;
use test_files::TestFiles;

const NO_COMMAND: &str = "no command runs it. Under `[proof]` in the protected branch's \
                          accord.toml, set one such as `command = \"pytest --junitxml={junit} \
                          {files}\"`, or give a report with `accord prove --junit FILE`";

/// More tests than this are not selected by name.
const MAX_SELECTED: usize = 50;

/// The cited tests of each file.
type ByFile<'a> = BTreeMap<&'a RepoPath, Vec<(&'a Target, Definition)>>;

/// Those of `targets` that are tests of a language with reports.
fn by_file<'a>(targets: impl IntoIterator<Item = &'a Target>) -> ByFile<'a> {
    let mut by_file = ByFile::new();
    for target in targets {
        if let Target::Test { path, scope, name } = target
            && Language::of(path).and_then(Language::report_naming).is_some()
        {
            let scope = Scope::of(scope);
            let name = name.clone();
            let state = TestState::Runs;
            by_file.entry(path).or_default().push((target, Definition { scope, name, state }));
        }
    }
    by_file
}

/// A result for each of `targets` that is a test of a language with reports.
pub(crate) fn run(job: &Job<'_>, targets: &[Target]) -> Result<TestResults, Interrupted> {
    let by_file = by_file(targets);
    let files: Vec<&RepoPath> = by_file.keys().copied().collect();
    match (job.junit, &job.policy.proof.command) {
        _ if files.is_empty() => Ok(TestResults::new()),
        (Some(report), _) => {
            let sources = TestFiles::new(job.root, &RepoPath::default(), &files);
            Ok(Matcher::new(&sources, &by_file).test_runs(&CommandRun::given(report), &files))
        }
        (None, Some(line)) => {
            let command = TestCommand { line: line.clone(), ..TestCommand::default() };
            run_files(job, &command, &by_file)
        }
        (None, None) => {
            let absent = |(target, _): &(&Target, _)| {
                ((*target).clone(), not_run(Outcome::Absent, NO_COMMAND))
            };
            Ok(by_file.values().flatten().map(absent).collect())
        }
    }
}

/// Runs `tests` with the runner of the package in `folder`, and only those if it can select them.
pub fn run_package(
    job: &Job<'_>,
    folder: &RepoPath,
    runner: &RunnerCommand,
    tests: &[&Target],
) -> Result<TestResults, Interrupted> {
    let whole = TestCommand {
        folder: folder.clone(),
        line: runner.line.clone(),
        selection: Vec::new(),
        file_arguments: runner.file_arguments,
        reports: runner.runner.reports(),
    };
    let cited = by_file(tests.iter().copied());
    let titles = Vec::from_iter(cited.values().flatten().map(|(_, test)| test.titles()));
    let Some(selection) = (runner.select)(&titles).filter(|_| titles.len() <= MAX_SELECTED) else {
        return run_files(job, &whole, &cited);
    };
    let mut test_runs = run_files(job, &TestCommand { selection, ..whole.clone() }, &cited)?;
    // A test may need those before it, or have a name that the selection missed. So only a run of
    // its whole file can refuse it.
    let is_doubted = |test: &&Target| {
        let is_settled = |it: &TestRun| matches!(it.outcome, Outcome::Passed | Outcome::TimedOut);
        !test_runs.get(*test).is_some_and(is_settled)
    };
    let doubted = by_file(tests.iter().copied().filter(is_doubted));
    if !doubted.is_empty() {
        for (test, again) in run_files(job, &whole, &doubted)? {
            // Another test may have hung, or crashed the runner.
            let says_less = |first: &TestRun| {
                first.outcome == Outcome::Failed && again.outcome != Outcome::Passed
            };
            if !test_runs.get(&test).is_some_and(says_less) {
                test_runs.insert(test, again);
            }
        }
    }
    Ok(test_runs)
}

/// Runs `command` on the files of the cited tests.
fn run_files(
    job: &Job<'_>,
    command: &TestCommand,
    by_file: &ByFile<'_>,
) -> Result<TestResults, Interrupted> {
    let files: Vec<&RepoPath> = by_file.keys().copied().collect();
    let run = CommandRun::start(job, command, &files)?;
    let sources = TestFiles::new(job.root, &command.folder, &files);
    let matcher = Matcher::new(&sources, by_file);
    let mut test_runs = matcher.test_runs(&run, &files);
    // Where the report does not say which file a test is from, a run of that file alone does. Node
    // names no file for a test with subtests, so such a test can seem to be absent.
    let is_from_node = run.report.as_ref().is_ok_and(Report::is_from_node);
    let is_unsettled = |test_run: &TestRun| {
        test_run.outcome == Outcome::Ambiguous
            || (is_from_node && test_run.outcome == Outcome::Absent)
    };
    for (&file, tests) in by_file.iter().filter(|_| command.picks_files() && files.len() > 1) {
        if tests.iter().any(|(target, _)| test_runs.get(*target).is_some_and(is_unsettled)) {
            let alone = CommandRun::start(job, command, &[file])?;
            test_runs.extend(matcher.test_runs(&alone, &[file]));
        }
    }
    Ok(test_runs)
}

/// Turns a run of the command into results for the cited tests.
struct Matcher<'a> {
    sources: &'a TestFiles<'a>,
    origins: Origins<'a>,
    by_file: &'a ByFile<'a>,
}

impl<'a> Matcher<'a> {
    fn new(sources: &'a TestFiles<'a>, by_file: &'a ByFile<'a>) -> Self {
        Self { sources, origins: Origins::new(sources), by_file }
    }

    /// The results of the cited tests in `files`, which are the files that `run` was given.
    fn test_runs(&self, run: &CommandRun, files: &[&RepoPath]) -> TestResults {
        let tests =
            || files.iter().flat_map(|file| self.by_file[file].iter().map(move |it| (*file, it)));
        let cited = tests().map(|(file, (_, definition))| CitedTest {
            file: self.sources.index_of(file),
            definition: definition.clone(),
        });
        let cited: Vec<CitedTest> = cited.collect();
        let outcomes = self.outcomes(run, &cited, run.picks_files() && files.len() == 1);
        let outcomes = outcomes.unwrap_or_else(|of_all| vec![of_all; cited.len()]);
        let output = tail(&run.output);
        let test_run = |file: &RepoPath, (outcome, why): (Outcome, String)| {
            // For other outcomes the report has the cause, and the output is mostly noise.
            let needs_output =
                matches!(outcome, Outcome::Absent | Outcome::Broken | Outcome::TimedOut);
            let output = if needs_output { output.as_str() } else { "" };
            TestRun {
                command: run.command_for(Some(file)),
                exit_code: run.exit_code,
                millis: run.millis,
                ..not_run(outcome, format!("{}\n{output}", tail(&why)).trim())
            }
        };
        let judged = tests().zip(outcomes);
        judged
            .map(|((file, (target, _)), outcome)| ((*target).clone(), test_run(file, outcome)))
            .collect()
    }

    /// The outcome of each of `cited` with its cause, or else the one outcome that they all get.
    fn outcomes(
        &self,
        run: &CommandRun,
        cited: &[CitedTest],
        is_single_file: bool,
    ) -> Result<Vec<(Outcome, String)>, NoReport> {
        let report = run.report.as_ref().map_err(Clone::clone)?;
        let search =
            Search { report, sources: self.sources, origins: &self.origins, cited, is_single_file };
        let (summary, outcomes) = search.outcomes().map_err(broken)?;
        match run.exit_code {
            // The runner crashed, or something failed outside any test.
            Some(code) if code != 0 && summary.has_passes && !summary.has_failures => Err((
                Outcome::Broken,
                format!("`proof.command` exited with {code}, though its report has no failure"),
            )),
            _ => Ok(outcomes),
        }
    }
}
