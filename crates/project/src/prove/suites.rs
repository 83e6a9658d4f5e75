//! A command that passes as a whole shows nothing of a test that it never runs.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::RepoPath;
use accord_formats::source::MAX_SOURCE_BYTES;
use accord_gate::{Content, Outcome, Snapshot, Target};
use accord_git::Files;
use accord_prove::Trials;

use super::evidence::Run;
use crate::Result;

/// An error in every language.
const SYNTAX_ERROR: &[u8] = b"\n)]} accord breaks this copy, to see whether it is run\n";

/// Takes back the pass of each of `tests` whose command also passes with its file broken.
pub(super) fn check_reach(
    run: &Run<'_>,
    tests: &BTreeSet<Target>,
    trials: &mut Trials,
) -> Result<()> {
    let mut doubted: BTreeMap<&RepoPath, Vec<Target>> = BTreeMap::new();
    for test in tests {
        let (Target::Test { path, name, .. }, Some(trial)) = (test, trials.get(test)) else {
            continue;
        };
        // A new script could print anything.
        let is_named = run.report.scripts.is_empty() && trial.output.contains(name.as_str());
        if trial.outcome == Outcome::Passed && !is_named {
            doubted.entry(path).or_default().push(test.clone());
        }
    }
    if doubted.is_empty() {
        return Ok(());
    }
    let commit = run.commit()?;
    let bench = run.scratch(commit, "the change, to see that each cited file is run")?;
    let files = Files::of_commit(run.repo, commit)?;
    for (path, tests) in doubted {
        let Some(Content::Bytes(source)) = files.read(path, MAX_SOURCE_BYTES)? else { continue };
        let is_executable = files.is_executable(run.repo, path)?;
        bench.checkout.put(path, Some(&[&source, SYNTAX_ERROR].concat()), is_executable)?;
        let broken = bench.run(&run.report.policy, None, &[], &tests)?.trials;
        bench.checkout.put(path, Some(&source), is_executable)?;
        for (test, _) in broken.iter().filter(|(_, trial)| trial.outcome == Outcome::Passed) {
            let Some(trial) = trials.get_mut(test) else { continue };
            trial.outcome = Outcome::Absent;
            trial.output = format!(
                "`{}` passes even with a syntax error in {path}, so it does not run that file or \
                 hides its failures",
                trial.command
            );
        }
    }
    Ok(())
}

/// Whether the output of a command that failed shows that `test` is not what did.
pub(super) fn blames_others(test: &Target, output: &str) -> bool {
    let Target::Test { name, .. } = test else { return false };
    let is_pass = |line: &str| {
        ["✔", "✓", "√", "ok ", "--- PASS"].iter().any(|mark| line.starts_with(mark))
            || line.ends_with("... ok")
    };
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
