//! Tests that are not Rust's: run by `proof.command`, and looked up in its JUnit report.

mod command;
mod dialect;
mod matching;
mod origins;
mod outlet;
mod report;
mod sources;
mod titles;

use std::collections::BTreeMap;

use accord_formats::RepoPath;
use accord_formats::source::{Definition, Scope, TestState};
use accord_gate::{Outcome, Target, TestRun};

use crate::{Interrupted, Job, TestResults, tail, untried};
use command::Run;
use matching::{Cited, Search};
use origins::Origins;
use report::Report;
use sources::Sources;

const NO_COMMAND: &str = "no command runs it. Under `[proof]` in the protected branch's \
                          accord.toml, set one such as `command = \"pytest --junitxml={junit} \
                          {files}\"`, or give a report with `accord prove --junit FILE`";

/// A trial for each of `targets` that is a test, and not one in Rust.
pub(crate) fn run(job: &Job<'_>, targets: &[Target]) -> Result<TestResults, Interrupted> {
    let mut by_file = BTreeMap::<&RepoPath, Vec<(&Target, Definition)>>::new();
    for target in targets {
        if let Target::Test { path, scope, name } = target
            && path.extension() != "rs"
        {
            let scope = Scope::of(scope);
            let name = name.clone();
            let state = TestState::Runs;
            by_file.entry(path).or_default().push((target, Definition { scope, name, state }));
        }
    }
    let files: Vec<&RepoPath> = by_file.keys().copied().collect();
    let run = match (job.junit, &job.policy.proof.command) {
        _ if files.is_empty() => return Ok(TestResults::new()),
        (Some(report), _) => Run::given(report),
        (None, Some(line)) => Run::start(job, line, &files)?,
        (None, None) => {
            let absent = |(target, _): &(&Target, _)| {
                ((*target).clone(), untried(Outcome::Absent, NO_COMMAND))
            };
            return Ok(by_file.values().flatten().map(absent).collect());
        }
    };
    let sources = Sources::new(job.root, &files);
    let judge = Judge { sources: &sources, origins: Origins::new(&sources), by_file: &by_file };
    let mut trials = judge.trials(&run, &files);
    // Where the report does not say which file a test is from, a run of that file alone does. Node
    // names no file for a test with subtests, so such a test can seem to be absent.
    let is_from_node = run.report.as_ref().is_ok_and(Report::is_from_node);
    let is_open = |trial: &TestRun| {
        trial.outcome == Outcome::Ambiguous || (is_from_node && trial.outcome == Outcome::Absent)
    };
    if let Some(line) =
        job.policy.proof.command.as_ref().filter(|_| run.picks_files && files.len() > 1)
    {
        for (&file, tests) in &by_file {
            if tests.iter().any(|(target, _)| trials.get(*target).is_some_and(is_open)) {
                trials.extend(judge.trials(&Run::start(job, line, &[file])?, &[file]));
            }
        }
    }
    Ok(trials)
}

struct Judge<'a> {
    sources: &'a Sources<'a>,
    origins: Origins<'a>,
    by_file: &'a BTreeMap<&'a RepoPath, Vec<(&'a Target, Definition)>>,
}

impl Judge<'_> {
    /// For the cited tests of `files`, which are those that `run` was given.
    fn trials(&self, run: &Run, files: &[&RepoPath]) -> TestResults {
        let tests =
            || files.iter().flat_map(|file| self.by_file[file].iter().map(move |it| (*file, it)));
        let cited = tests().map(|(file, (_, definition))| Cited {
            file: self.sources.index_of(file),
            definition: definition.clone(),
        });
        let cited: Vec<Cited> = cited.collect();
        let outcomes = self.outcomes(run, &cited, run.picks_files && files.len() == 1);
        let outcomes = outcomes.unwrap_or_else(|of_all| vec![of_all; cited.len()]);
        let output = tail(&run.output);
        let trial = |file: &RepoPath, (outcome, why): (Outcome, String)| {
            // Of any other outcome the report has the cause, and the output is mostly about other tests.
            let needs_output =
                matches!(outcome, Outcome::Absent | Outcome::Broken | Outcome::TimedOut);
            let output = if needs_output { output.as_str() } else { "" };
            TestRun {
                outcome,
                command: run.command_for(file),
                exit_code: run.exit_code,
                output: format!("{}\n{output}", tail(&why)).trim().to_owned(),
                passed_before: None,
                rerun: None,
                millis: run.millis,
            }
        };
        let judged = tests().zip(outcomes);
        judged
            .map(|((file, (target, _)), outcome)| ((*target).clone(), trial(file, outcome)))
            .collect()
    }

    /// The outcome of each of `cited` with its cause, or else the one of them all.
    fn outcomes(
        &self,
        run: &Run,
        cited: &[Cited],
        is_alone: bool,
    ) -> Result<Vec<(Outcome, String)>, (Outcome, String)> {
        let report = run.report.as_ref().map_err(Clone::clone)?;
        let search =
            Search { report, sources: self.sources, origins: &self.origins, cited, is_alone };
        let (summary, outcomes) = search.outcomes().map_err(|why| (Outcome::Broken, why))?;
        match run.exit_code {
            // A crash, or a failure outside any test. A run of no tests leaves each one absent instead.
            Some(code) if code != 0 && summary.has_passes && !summary.has_failures => Err((
                Outcome::Broken,
                format!("`proof.command` exited with {code}, though its report has no failure"),
            )),
            _ => Ok(outcomes),
        }
    }
}
