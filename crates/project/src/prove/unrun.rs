//! Finds the cited tests that a passing test command never runs.
//!
//! A command that only passes or fails as a whole says nothing about a single test. To see whether
//! it runs a file, the file is broken in a scratch checkout: the command must then fail.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::RepoPath;
use accord_gate::{Content, Outcome, Snapshot, Target, read_or_empty};
use accord_git::Files;
use accord_prove::TestResults;
use accord_source::{Language, MAX_SOURCE_BYTES};

use super::context::RunContext;
use super::suites::{is_pass, mentions};
use crate::Result;

/// Text that is a syntax error in every language.
const SYNTAX_ERROR: &[u8] = b"\n)]} accord breaks this copy, to see whether it is run\n";

/// Marks as absent each of `tests` that passed although its command does not run it.
pub(super) fn revoke_passes(
    run: &RunContext<'_>,
    tests: &BTreeSet<Target>,
    has_landed: impl Fn(&Target) -> bool,
    test_runs: &mut TestResults,
) -> Result<()> {
    let mut suspects: BTreeMap<&RepoPath, Vec<Target>> = BTreeMap::new();
    for test in tests {
        let (Some(path), Some(test_run)) = (test.file(), test_runs.get(test)) else {
            continue;
        };
        // The output is no evidence if the change edits the script that prints it.
        let is_named = run.report.scripts.is_empty() && mentions(test, &test_run.output);
        // A landed test was seen to run once. It is doubted only if others are listed and it is not.
        let lists_others = !test_run.output.contains(path.file_name())
            && test_run
                .output
                .lines()
                .map(str::trim)
                .any(|it| is_pass(it) || it.starts_with("0 passing"));
        if test_run.outcome == Outcome::Passed && !is_named && (lists_others || !has_landed(test)) {
            suspects.entry(path).or_default().push(test.clone());
        }
    }
    if suspects.is_empty() {
        return Ok(());
    }
    let commit = run.commit()?;
    let runner = run.scratch(commit, "the change, to see that each cited file is run")?;
    let files = Files::of_commit(run.repo, commit)?;
    let mut not_run = |test: &Target, why: String| {
        if let Some(test_run) = test_runs.get_mut(test) {
            test_run.outcome = Outcome::Absent;
            test_run.output = format!("`{}` {why}", test_run.command);
        }
    };
    let singled_out = file_with_only(&files)?;
    for (path, tests) in suspects {
        if let Some(other) =
            singled_out.as_ref().filter(|other| Language::of(other) == Language::of(path))
        {
            tests
                .iter()
                .for_each(|it| not_run(it, format!("may leave it out, since {other} has `.only`")));
            continue;
        }
        let Some(Content::Bytes(source)) = files.read(path, MAX_SOURCE_BYTES)? else { continue };
        let is_executable = files.is_executable(run.repo, path)?;
        runner.checkout.put(path, Some(&[&source, SYNTAX_ERROR].concat()), is_executable)?;
        let broken = runner.run(&run.report.policy, None, &[], &tests)?.test_runs;
        runner.checkout.put(path, Some(&source), is_executable)?;
        for (test, _) in broken.iter().filter(|(_, test_run)| test_run.outcome == Outcome::Passed) {
            let why = format!(
                "passes even with a syntax error in {path}, so it does not run that file or hides \
                 its failures"
            );
            not_run(test, why);
        }
    }
    Ok(())
}

/// A file that has `.only`. Under mocha, one `it.only` skips the tests of every other file.
fn file_with_only(files: &Files<'_>) -> Result<Option<RepoPath>> {
    for path in files.list(&RepoPath::default())? {
        let marks = Language::of(&path).map_or(&[][..], |language| language.focus_marks);
        let is_marked = |line: &str| marks.iter().any(|mark| line.trim_start().starts_with(mark));
        if !marks.is_empty() && read_or_empty(files, &path).lines().any(is_marked) {
            return Ok(Some(path));
        }
    }
    Ok(None)
}
