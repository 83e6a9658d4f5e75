//! Tests that are not Rust's: run by `proof.command`, and looked up in its JUnit report.

mod command;
mod dialect;
mod matching;
mod report;
mod sources;

use std::collections::BTreeSet;

use accord_formats::RepoPath;
use accord_gate::{Outcome, Target, Trial};

use crate::{Interrupted, Job, Trials, tail, untried};
use command::Run;
use dialect::Test;
use matching::Search;
use sources::Sources;

const NO_COMMAND: &str = "no command runs it. Under `[proof]` in the protected branch's \
                          accord.toml, set one such as `command = \"pytest --junitxml={junit} \
                          {files}\"`, or give a report with `accord prove --junit FILE`";

/// A trial for each of `targets` that is a test, and not one in Rust.
pub(crate) fn run(job: &Job<'_>, targets: &[Target]) -> Result<Trials, Interrupted> {
    let tests = targets.iter().filter_map(|target| match target {
        Target::Test { path, scope, name } if path.extension() != "rs" => {
            Some((target, Test { path, scope, name }))
        }
        _ => None,
    });
    let tests: Vec<(&Target, Test<'_>)> = tests.collect();
    let files: BTreeSet<&RepoPath> = tests.iter().map(|(_, test)| test.path).collect();
    let files = Vec::from_iter(files);
    let run = match (job.junit, &job.policy.proof.command) {
        _ if tests.is_empty() => return Ok(Trials::new()),
        (Some(report), _) => Run::given(report),
        (None, Some(line)) => Run::start(job, line, &files)?,
        (None, None) => {
            let absent = |(target, _): &(&Target, _)| {
                ((*target).clone(), untried(Outcome::Absent, NO_COMMAND))
            };
            return Ok(tests.iter().map(absent).collect());
        }
    };
    let (sources, mut trials) = (Sources::new(job.root), Trials::new());
    for &file in &files {
        let own = || tests.iter().filter(|(_, test)| test.path == file);
        let judge = |run: &Run, is_alone: bool| -> Vec<(Target, Trial)> {
            own()
                .map(|(target, test)| ((*target).clone(), trial(run, &sources, *test, is_alone)))
                .collect()
        };
        let mut judged = judge(&run, run.picks_files && files.len() == 1);
        // Where the report does not say which file a test is from, a run of that file alone does.
        if let Some(line) = &job.policy.proof.command
            && run.picks_files
            && files.len() > 1
            && judged.iter().any(|(_, trial)| trial.outcome == Outcome::Ambiguous)
        {
            judged = judge(&Run::start(job, line, &[file])?, true);
        }
        trials.extend(judged);
    }
    Ok(trials)
}

fn trial(run: &Run, sources: &Sources<'_>, test: Test<'_>, is_alone: bool) -> Trial {
    let (outcome, why) = match &run.report {
        Ok(report) => Search { report, sources, is_alone }.outcome(test),
        Err((outcome, why)) => (*outcome, why.clone()),
    };
    // Of any other outcome the report has the cause, and the output is mostly about other tests.
    let needs_output = matches!(outcome, Outcome::Absent | Outcome::Broken | Outcome::TimedOut);
    let output = if needs_output { tail(&run.output) } else { String::new() };
    Trial {
        outcome,
        command: run.command.clone(),
        exit_code: run.exit_code,
        output: format!("{}\n{output}", tail(&why)).trim().to_owned(),
        passed_before: None,
        millis: run.millis,
    }
}
