//! Reads from a test's result whether it ran, and how it failed.

use accord_gate::{Outcome, Target, TestRun};

use super::compiler_output;
use crate::prove::old_tests::misses_a_name;
use crate::prove::suites::{blames_others, mentions};

/// What compilers, loaders and linters say when they refuse the code before any test runs.
const NOT_BUILT: &[&str] = &[
    "[build failed]",
    "[setup failed]",
    "error: could not compile",
    "error TS",
    "SyntaxError",
    "syntax error",
    "IndentationError",
    "error during collection",
    "errors during collection",
    "Failed to import test module",
    "COMPILATION ERROR",
    "Compilation failed",
    "cannot find symbol",
    "undefined reference to",
    "Parse error",
    "command not found",
    ": not found",
];

/// What the common runners and libraries say when an assertion fails.
const FAILED_ASSERTIONS: &[&str] = &[
    "AssertionError",
    "assertion failed",
    "assertion `left",
    "did not panic as expected",
    "DID NOT RAISE",
    "DID NOT WARN",
    "expect(received)",
    "ERR_ASSERTION",
    "E       assert ",
    "AssertionFailedError",
    "ComparisonFailure",
    "Failed asserting that",
    "ExpectationNotMetError",
    "Minitest::Assertion",
    "Expected equality of",
    "Value of: ",
    "with expansion:",
    "Assert.",
];

/// What a program says when it is handed the nothing that an emptied function returns.
const MISSING_VALUES: &[&str] = &[
    "object has no attribute",
    "'bool' object",
    "NoneType",
    "of undefined",
    "of null",
    "nil pointer",
    "`None` value",
    "index out of",
    "NullPointerException",
    "NullReferenceException",
    "for nil",
    "on null",
];

/// What a program says when it lacks a file, a right or a connection.
const MISSING_RESOURCES: [&str; 9] = [
    "no such file",
    "enoent",
    "permission denied",
    "eacces",
    "read-only file system",
    "erofs",
    "not permitted",
    "connect",
    "unreachable",
];

/// How a test did on one wrong version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Observed {
    Passed,
    Failed {
        on_assertion: bool,
        /// Whether it crashed on a value that an emptied function did not make.
        lacks_a_value: bool,
        /// Whether something that it uses is gone.
        misses_a_name: bool,
        /// Whether only the code can be the cause, and not something that the checkout lacks.
        is_due_to_code: bool,
    },
    TimedOut,
    /// The version did not build or load, or the test was not reached.
    NoResult,
}

/// `real` is the test's result on the real code. If it `is_in_suite`, both are the results of a
/// whole command, which any other test can fail.
pub(super) fn observe(test: &Target, real: &TestRun, run: &TestRun, is_in_suite: bool) -> Observed {
    let output = &run.output;
    let has_any = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let is_opaque = is_in_suite || matches!(test, Target::Check(_));
    let was_not_reached = is_in_suite && mentions(test, &real.output) && !mentions(test, output);
    match run.outcome {
        Outcome::TimedOut => Observed::TimedOut,
        Outcome::Passed => Observed::Passed,
        Outcome::Failed
            if was_not_reached
                || output.contains(NOT_BUILT[0])
                || (is_opaque && (has_any(NOT_BUILT) || compiler_output::has_errors(output))) =>
        {
            Observed::NoResult
        }
        Outcome::Failed
            if is_in_suite && (blames_others(test, output) || unittest_omits(test, output)) =>
        {
            Observed::Passed
        }
        Outcome::Failed => {
            // Go's tests fail by reporting it, and anything else is a panic.
            let on_assertion = has_any(FAILED_ASSERTIONS)
                || (output.contains("--- FAIL") && !output.contains("panic: "));
            let lowercase = output.to_lowercase();
            let lacks_something = MISSING_RESOURCES.iter().any(|sign| lowercase.contains(sign));
            Observed::Failed {
                on_assertion,
                lacks_a_value: !on_assertion && has_any(MISSING_VALUES),
                misses_a_name: misses_a_name(run),
                is_due_to_code: (on_assertion || has_any(MISSING_VALUES)) && !lacks_something,
            }
        }
        _ => Observed::NoResult,
    }
}

/// Whether unittest has run to its end, and does not list `test` among its failures. Tests of
/// several classes often share a name.
fn unittest_omits(test: &Target, output: &str) -> bool {
    let Target::Test { scope, name, .. } = test else { return false };
    let is_own = |line: &str| {
        let rest = line.strip_prefix("FAIL: ").or(line.strip_prefix("ERROR: "));
        let class = rest.and_then(|rest| rest.strip_prefix(name.as_str())?.strip_prefix(" ("));
        class.is_some_and(|class| scope.iter().all(|outer| class.contains(outer.as_str())))
    };
    output.lines().any(|line| line.starts_with("FAILED (")) && !output.lines().any(is_own)
}
