//! Tests that `proof.command` runs, and whose results are looked up in its JUnit report.
//!
//! How a report names a language's tests is up to that language's descriptor.

mod by_name;
mod command;
mod failures;
mod matching;
mod origins;
mod other_formats;
mod report;
mod report_files;
mod report_path;
mod test_files;
mod title_index;
mod trx;

use std::collections::BTreeMap;

use accord_formats::RepoPath;
use accord_formats::spec::FeatureFile;
use accord_gate::{Outcome, Target, TestRun};
use accord_source::runner::RunnerCommand;
use accord_source::{Definition, Language, Scope, TestState};

use crate::job::Job;
use crate::process::Interrupted;
use crate::results::{TestResults, not_run};
use by_name::Named;
use command::{CommandRun, TestCommand};
use matching::{CitedTest, Search};
use origins::Origins;

pub use report_files::report_files;
use test_files::TestFiles;

const NO_COMMAND: &str = "no command runs it. Under `[proof]` in the protected branch's \
                          accord.toml, set one such as `command = \"pytest --junitxml={junit} \
                          {files}\"`, or give a report with `accord prove --junit FILE`";

/// More tests than this are not selected by name.
const MAX_SELECTED: usize = 50;

/// The cited tests of each file.
type ByFile<'a> = BTreeMap<&'a RepoPath, Vec<(&'a Target, Definition)>>;

/// The tests that are looked up in a report.
#[derive(Default)]
struct Cited<'a> {
    by_file: ByFile<'a>,
    /// Those that are in no source file: `junit:NAME` and scenarios.
    named: Vec<&'a Target>,
}

impl<'a> Cited<'a> {
    fn among(targets: impl IntoIterator<Item = &'a Target>) -> Self {
        let mut cited = Self::default();
        for target in targets.into_iter().filter(|target| target.is_reported()) {
            let naming = target.file().and_then(Language::of).and_then(Language::report_naming);
            let (path, mut titles) = match (target, naming) {
                (Target::Test { path, scope, name }, Some(_)) => {
                    (path, scope.iter().chain([name]).cloned().collect())
                }
                (Target::Case { path: Some(path), name }, Some(it)) => (path, it.titles_in(name)),
                (Target::Case { .. }, _) => {
                    cited.named.push(target);
                    continue;
                }
                _ => continue,
            };
            let name = titles.pop().unwrap_or_default();
            let definition = Definition {
                scope: Scope::of(&titles),
                name,
                state: TestState::Runs,
                display_name: None,
            };
            cited.by_file.entry(path).or_default().push((target, definition));
        }
        cited
    }

    fn files(&self) -> Vec<&'a RepoPath> {
        self.by_file.keys().copied().collect()
    }

    fn targets(&self) -> impl Iterator<Item = &'a Target> {
        self.by_file.values().flatten().map(|(target, _)| *target).chain(self.named.clone())
    }
}

/// A result for each of `targets` that is looked up in a report.
pub(crate) fn run(job: &Job<'_>, targets: &[Target]) -> Result<TestResults, Interrupted> {
    let cited = Cited::among(targets);
    match (job.junit, &job.policy.proof.command) {
        _ if cited.targets().next().is_none() => Ok(TestResults::new()),
        (Some(report), _) => {
            let run = CommandRun::given(report);
            let mut test_runs = TestResults::new();
            if !cited.named.is_empty() {
                test_runs = named_test_runs(job, &run, &cited.named);
            }
            let files = cited.files();
            if !files.is_empty() {
                let sources = TestFiles::new(job.root, &RepoPath::default(), &files);
                test_runs.extend(Matcher::new(&sources, &cited.by_file).test_runs(&run, &files));
            }
            Ok(test_runs)
        }
        (None, Some(line)) => {
            run_command(job, &TestCommand { line: line.clone(), ..TestCommand::default() }, &cited)
        }
        (None, None) => {
            let absent = |target: &Target| (target.clone(), not_run(Outcome::Absent, NO_COMMAND));
            Ok(cited.targets().map(absent).collect())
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
    let cited = Cited::among(tests.iter().copied());
    let titles = Vec::from_iter(cited.by_file.values().flatten().map(|(_, test)| test.titles()));
    let can_select =
        tests.len() <= MAX_SELECTED && tests.iter().all(|it| matches!(it, Target::Test { .. }));
    let Some(selection) = can_select.then(|| (runner.select)(&titles)).flatten() else {
        return run_command(job, &whole, &cited);
    };
    let mut test_runs = run_command(job, &TestCommand { selection, ..whole.clone() }, &cited)?;
    // A test may need those before it, or have a name that the selection missed. So only a run of
    // its whole file can refuse it.
    let is_doubted = |test: &&Target| {
        let is_settled = |it: &TestRun| matches!(it.outcome, Outcome::Passed | Outcome::TimedOut);
        !test_runs.get(*test).is_some_and(is_settled)
    };
    let doubted = Cited::among(tests.iter().copied().filter(is_doubted));
    if !doubted.by_file.is_empty() {
        for (test, again) in run_command(job, &whole, &doubted)? {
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

/// Runs `command` for the `cited` tests.
fn run_command(
    job: &Job<'_>,
    command: &TestCommand,
    cited: &Cited<'_>,
) -> Result<TestResults, Interrupted> {
    let Cited { by_file, named } = cited;
    let files = cited.files();
    let run = CommandRun::start(job, command, &files)?;
    let mut test_runs = match &named[..] {
        [] => TestResults::new(),
        _ if files.is_empty() || command.runs_all() => named_test_runs(job, &run, named),
        _ => named_test_runs(job, &CommandRun::start(job, command, &[])?, named),
    };
    if files.is_empty() {
        return Ok(test_runs);
    }
    let sources = TestFiles::new(job.root, &command.folder, &files);
    let matcher = Matcher::new(&sources, by_file);
    test_runs.extend(matcher.test_runs(&run, &files));
    // Where the report does not say which file a test is from, a run of that file alone does. Node
    // names no file for a test with subtests, so such a test can seem to be absent.
    let is_from_node = run.is_from_node();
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

/// The results of `named` in `run`.
fn named_test_runs(job: &Job<'_>, run: &CommandRun, named: &[&Target]) -> TestResults {
    let read = |path: &RepoPath| std::fs::read(job.root.join(path.as_str())).unwrap_or_default();
    let cited = named.iter().filter_map(|target| match target {
        Target::Case { path, name } => {
            Some(Named { name, feature: path.as_ref().map(|it| FeatureFile::read(&read(it))) })
        }
        _ => None,
    });
    let cited = Vec::from_iter(cited);
    let judged = run.judge(cited.len(), |report| by_name::outcomes(report, &cited));
    named.iter().zip(judged).map(|(&target, it)| (target.clone(), run.test_run(None, it))).collect()
}

/// Turns a run of the command into results for the cited tests of source files.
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
        let cited = tests().map(|(file, (target, definition))| CitedTest {
            file: self.sources.index_of(file),
            definition: definition.clone(),
            is_exact: matches!(target, Target::Case { .. }),
        });
        let cited = &Vec::from_iter(cited);
        let is_single_file = run.picks_files() && files.len() == 1;
        let Self { sources, origins, .. } = self;
        let judged = run.judge(cited.len(), |report| {
            Search { report, sources, origins, cited, is_single_file }.outcomes()
        });
        let judged = tests().zip(judged);
        judged
            .map(|((file, (target, _)), it)| ((*target).clone(), run.test_run(Some(file), it)))
            .collect()
    }
}
