//! A command that passes as a whole shows nothing of a test that it never runs.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::source::{MAX_SOURCE_BYTES, has_test_finder};
use accord_formats::{RepoPath, shortened};
use accord_gate::{Content, Outcome, Rerun, Snapshot, Target, TestRun, hints};
use accord_git::Files;
use accord_prove::TestResults;

use super::evidence::{Run, gist};
use crate::Result;

/// An error in every language.
const SYNTAX_ERROR: &[u8] = b"\n)]} accord breaks this copy, to see whether it is run\n";

/// So many of the lines that name a test are kept, wherever they stand in a long output.
const MAX_OWN_LINES: usize = 20;

/// The result of a whole command, as that of one of its tests.
pub(super) fn trial(test: &Target, whole: &TestRun, output: &str) -> TestRun {
    let mut text = String::new();
    let end = accord_prove::tail(output);
    if whole.outcome == Outcome::Failed {
        text = format!("`{}` must pass as a whole, and some part of it failed.\n", whole.command);
    }
    let earlier = output.trim().strip_suffix(&end).unwrap_or_default().lines();
    let own = earlier.filter(|line| names(test, line)).take(MAX_OWN_LINES);
    text.extend(own.map(|line| shortened(line, 300) + "\n"));
    TestRun { output: text + &end, ..whole.clone() }
}

/// Takes back the pass of each of `tests` that its command turns out not to run.
pub(super) fn check_reach(
    run: &Run<'_>,
    tests: &BTreeSet<Target>,
    has_landed: impl Fn(&Target) -> bool,
    trials: &mut TestResults,
) -> Result<()> {
    let mut doubted: BTreeMap<&RepoPath, Vec<Target>> = BTreeMap::new();
    for test in tests {
        let (Some(path), Some(trial)) = (test.file(), trials.get(test)) else {
            continue;
        };
        // A new script could print anything.
        let is_named = run.report.scripts.is_empty() && names(test, &trial.output);
        // A landed test was seen to run once. It is doubted only if others are listed and it is not.
        let lists_others = !trial.output.contains(path.file_name())
            && trial
                .output
                .lines()
                .map(str::trim)
                .any(|it| is_pass(it) || it.starts_with("0 passing"));
        if trial.outcome == Outcome::Passed && !is_named && (lists_others || !has_landed(test)) {
            doubted.entry(path).or_default().push(test.clone());
        }
    }
    if doubted.is_empty() {
        return Ok(());
    }
    let commit = run.commit()?;
    let bench = run.scratch(commit, "the change, to see that each cited file is run")?;
    let files = Files::of_commit(run.repo, commit)?;
    let mut not_run = |test: &Target, why: String| {
        if let Some(trial) = trials.get_mut(test) {
            (trial.outcome, trial.output) = (Outcome::Absent, format!("`{}` {why}", trial.command));
        }
    };
    let singled_out = file_with_only(&files)?;
    for (path, tests) in doubted {
        if let Some(other) = singled_out.as_ref().filter(|_| is_script(path)) {
            tests
                .iter()
                .for_each(|it| not_run(it, format!("may leave it out, since {other} has `.only`")));
            continue;
        }
        let Some(Content::Bytes(source)) = files.read(path, MAX_SOURCE_BYTES)? else { continue };
        let is_executable = files.is_executable(run.repo, path)?;
        bench.checkout.put(path, Some(&[&source, SYNTAX_ERROR].concat()), is_executable)?;
        let broken = bench.run(&run.report.policy, None, &[], &tests)?.trials;
        bench.checkout.put(path, Some(&source), is_executable)?;
        for (test, _) in broken.iter().filter(|(_, trial)| trial.outcome == Outcome::Passed) {
            let why = format!(
                "passes even with a syntax error in {path}, so it does not run that file or hides \
                 its failures"
            );
            not_run(test, why);
        }
    }
    Ok(())
}

pub(super) fn is_script(path: &RepoPath) -> bool {
    has_test_finder(path) && !matches!(path.extension(), "py" | "go" | "rs")
}

/// Under mocha, one `it.only` shuts out the tests of every other file.
fn file_with_only(files: &Files<'_>) -> Result<Option<RepoPath>> {
    let is_marked = |line: &str| {
        ["it.only(", "test.only(", "describe.only("]
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
    };
    for path in files.list(&RepoPath::default())?.into_iter().filter(is_script) {
        if hints(files, &path).lines().any(is_marked) {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

fn is_pass(line: &str) -> bool {
    ["✔", "✓", "√", "ok ", "--- PASS"].iter().any(|mark| line.starts_with(mark))
        || line.ends_with("... ok")
}

pub(super) fn names(test: &Target, output: &str) -> bool {
    matches!(test, Target::Test { name, .. } if output.contains(name.as_str()))
}

/// Whether the output of a command that failed shows that `test` is not what did.
pub(super) fn blames_others(test: &Target, output: &str) -> bool {
    let Target::Test { name, .. } = test else { return false };
    let lines = || output.lines().map(str::trim);
    // Around another test's failure a runner quotes the source, in numbered lines.
    let is_quoted = |line: &str| {
        let rest =
            line.trim_start_matches(['>', ' ']).trim_start_matches(|c: char| c.is_ascii_digit());
        rest.starts_with(':') || rest.starts_with(" |")
    };
    let is_own =
        |line: &&str| line.contains(name.as_str()) && !line.starts_with("=== ") && !is_quoted(line);
    let mut own = lines().filter(is_own).peekable();
    match own.peek() {
        Some(_) => own.all(is_pass),
        // unittest lists only its failures. Its line of progress shows that none was cut off.
        None => {
            lines().any(|line| line.contains('F') && line.chars().all(|mark| ".Fsx".contains(mark)))
                && lines().any(|line| line.starts_with("FAIL: "))
        }
    }
}

/// For a command that fails on the base too: a failure there must not hide a new one.
pub(super) fn compare(test: &Target, before: &TestRun, now: &TestRun) -> Option<Rerun> {
    if blames_others(test, &now.output) {
        Some(Rerun::FailsOnBase)
    } else if blames_others(test, &before.output) {
        Some(Rerun::PassesOnBase)
    } else {
        let failed_itself = names(test, &before.output);
        (failed_itself || gist(before) == gist(now)).then_some(Rerun::FailsOnBase)
    }
}
