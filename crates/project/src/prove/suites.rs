//! Reads the output of a test command that only passes or fails as a whole, such as `npm test`.

use std::collections::BTreeSet;

use accord_formats::shortened;
use accord_gate::{Outcome, Rerun, Target, TestRun};
use accord_source::report::is_in_word;

/// How many lines that name a test are kept from the early part of a long output.
const MAX_OWN_LINES: usize = 20;

/// The result of a whole command, as that of one of its tests.
pub(super) fn result_of(test: &Target, whole: &TestRun, output: &str) -> TestRun {
    if let (Target::Case { name, .. }, Outcome::Passed) = (test, whole.outcome) {
        let own = name.rsplit([':', '>']).next().unwrap_or(name).trim();
        let is_whole = |(before, _): (&str, &str)| !before.ends_with(is_in_word);
        let has_name = |line: &str| {
            let ends = |(_, after): &(&str, &str)| {
                after.is_empty() || after.starts_with(" (") || after.starts_with(" ... ok")
            };
            line.rsplit_once(own).filter(ends).is_some_and(is_whole)
        };
        if !output.lines().map(str::trim).any(|line| is_pass(line) && has_name(line)) {
            let output = format!("`{}` lists no passing test of this name", whole.command);
            return TestRun { outcome: Outcome::Absent, output, ..whole.clone() };
        }
    }
    let mut text = String::new();
    let end = accord_prove::tail(output);
    if whole.outcome == Outcome::Failed {
        text = format!("`{}` must pass as a whole, and some part of it failed.\n", whole.command);
    }
    let earlier = output.trim().strip_suffix(&end).unwrap_or_default().lines();
    let own = earlier.filter(|line| mentions(test, line)).take(MAX_OWN_LINES);
    text.extend(own.map(|line| shortened(line, 300) + "\n"));
    TestRun { output: text + &end, ..whole.clone() }
}

/// Whether a line of output reports a passing test.
pub(super) fn is_pass(line: &str) -> bool {
    ["✔", "✓", "√", "ok ", "--- PASS"].iter().any(|mark| line.starts_with(mark))
        || line.ends_with("... ok")
}

/// Whether `output` has the name of `test`.
pub(super) fn mentions(test: &Target, output: &str) -> bool {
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

/// Whether `test` fails on the base too, given that its command fails both `before` and `now`.
/// Another test's failure on the base must not hide a new one.
pub(super) fn compare(test: &Target, before: &TestRun, now: &TestRun) -> Option<Rerun> {
    if blames_others(test, &now.output) {
        Some(Rerun::FailsOnBase)
    } else if blames_others(test, &before.output) {
        Some(Rerun::PassesOnBase)
    } else {
        let failed_itself = mentions(test, &before.output);
        (failed_itself || stable_words(before) == stable_words(now)).then_some(Rerun::FailsOnBase)
    }
}

/// The words of a failure, without what differs from run to run: order, numbers and folders.
pub(super) fn stable_words(test_run: &TestRun) -> BTreeSet<&str> {
    let is_steady = |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || c == '/');
    test_run.output.split_whitespace().filter(is_steady).collect()
}
