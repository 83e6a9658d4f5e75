//! Test results as text, for `prove` and `gate --prove`.

use std::collections::BTreeMap;

use accord_formats::shortened;
use accord_formats::spec::Strength;
use accord_gate::{ClaimedBy, OldTest, Outcome, RequiredTest, Rerun, Target, TestRun};
use accord_project::author::cite::Cited;
use accord_project::prove::Proved;
use accord_project::results::needs_by_target;

use super::escape::sanitize_output;
use super::text::{count, failure_line, help_line, next_step, status_line, warning_line};

/// What a test printed, below its name.
fn quote_output(output: &str) -> String {
    sanitize_output(output).lines().map(|line| format!("{:>9} {line}\n", "|")).collect()
}

/// One test or check. `blocks` says whether its result keeps the work from merging.
fn describe_test(
    target: &Target,
    test_run: &TestRun,
    required_tests: &[&RequiredTest],
    blocks: bool,
) -> String {
    let mut names = Vec::from_iter(required_tests.iter().map(|it| it.cited_by.full_name()));
    names.dedup();
    let test = format!("{target} ({})", names.join(", "));
    let is_met = required_tests
        .iter()
        .all(|it| it.claimed_by != ClaimedBy::Landed || it.is_met_by(test_run));
    let what = match test_run.outcome {
        Outcome::Passed if is_met => {
            return match (test_run.passed_before, test_run.rerun) {
                (Some(true), _) => {
                    failure_line("Not red", format_args!("{test} passes without the change too"))
                }
                (_, Some(Rerun::PassesOnRetry)) => warning_line(
                    "Warning",
                    format_args!("{test} failed once, and passed on a retry"),
                ),
                (Some(false), _) => {
                    status_line("Passed", format_args!("{test}, and is red without the change"))
                }
                (None, _) => status_line("Passed", test),
            };
        }
        Outcome::Passed => "is not within its budget".to_owned(),
        other => other.to_string(),
    };
    let on_base = match test_run.rerun {
        Some(Rerun::FailsOnBase) if !blocks => {
            return warning_line("Warning", format_args!("{test} {what} on the base too"));
        }
        Some(Rerun::PassesOnBase) => "; it passes on the base",
        _ => "",
    };
    let line = match test_run.outcome {
        Outcome::Failed => failure_line("Failed", format_args!("{test}{on_base}")),
        _ => failure_line("Unproven", format_args!("{test} {what}{on_base}")),
    };
    line + &quote_output(&test_run.output)
}

/// The result of `prove`: each test, each status that changed, and what to do next.
pub(crate) fn describe_proved(proved: &Proved) -> String {
    let cited = |it: &Cited| {
        status_line("Cited", format_args!("{} for {}/{}", it.evidence, it.spec, it.id))
    };
    let mut text: String = proved.citations.cited.iter().map(cited).collect();
    let required_tests = needs_by_target(&proved.report);
    for (target, test_run) in &proved.test_runs {
        let required_tests = required_tests.get(target).map_or(&[][..], Vec::as_slice);
        text += &describe_test(
            target,
            test_run,
            required_tests,
            required_tests.iter().any(|required| proved.blocks(required)),
        );
    }
    for ((target, _), test_run) in &proved.old {
        let outcome = OldTest::from_run(test_run);
        let line = format!("{target}, as it was before this change, {outcome}");
        text += &match outcome {
            OldTest::Passes => status_line("Passed", line),
            OldTest::Fails => failure_line("Changed", line) + &quote_output(&test_run.output),
            OldTest::Unknown => failure_line("Unproven", line) + &quote_output(&test_run.output),
            OldTest::DoesNotLoad | OldTest::FailedBefore => warning_line("Warning", line),
        };
    }
    let blocks = proved.has_weak_test();
    for (check, target, result) in proved.strengths() {
        let line = format!("{}: {target} {result}", check.cited_by.full_name());
        text += &match result.strength() {
            Strength::Noticed | Strength::Exempt => status_line("Noticed", line),
            Strength::Unnoticed if blocks => failure_line("Weak", line),
            Strength::Unnoticed | Strength::Unknown => warning_line("Warning", line),
        };
        text.extend(result.missed().map(|version| quote_output(&version.shown())));
    }
    text.extend(proved.problems().iter().map(|problem| failure_line("Unproven", problem)));
    for change in &proved.changes {
        text += &status_line("Set", format_args!("{}/{} to {}", change.spec, change.id, change.to));
    }
    for wish in &proved.wishes {
        let line = format!("{} `{}` is {}: {}", wish.task, wish.id, wish.status, wish.summary);
        text += &if wish.status.is_failing() {
            failure_line("Wish", line)
        } else {
            status_line("Wish", line)
        };
    }
    text + &summarize(proved)
}

fn summarize(proved: &Proved) -> String {
    if let Some(path) = &proved.edited {
        return failure_line(
            "Void",
            format_args!("{path} changed during the run, so no result counts"),
        ) + &help_line(
            "run it again; if the tests write that file, git-ignore it or list it in \
                 `proof.ignore`",
        );
    }
    if proved.is_empty() {
        let step = if !proved.skipped.is_empty() {
            "once the script is restored or allowed, run this again"
        } else if !proved.problems().is_empty() {
            "`accord gate` says how to fix each of these"
        } else if proved.report.checked.specs + proved.report.checked.tasks == 0 {
            "the change touches no spec or task, nor a file that one cites or lists; name one, or \
             pass --all"
        } else {
            "put each criterion's ID in the name of its test, as in `test_ac_001_locks`, or cite any \
             test or check: accord spec set SLUG AC in-progress --evidence PATH::TEST"
        };
        return format!("There is nothing to run.\n{}", help_line(step));
    }
    let passed =
        proved.test_runs.values().filter(|test_run| test_run.outcome == Outcome::Passed).count();
    let old_tests = proved.old.values().map(OldTest::from_run);
    let kept = old_tests.clone().filter(|it| *it == OldTest::Passes).count();
    let broken = old_tests.filter(|it| it.is_refused()).count();
    let passed = passed + kept;
    let total = proved.test_runs.len() + kept + broken;
    let mut weak = proved.strengths();
    weak.retain(|(.., result)| result.strength() == Strength::Unnoticed && proved.has_weak_test());
    let for_weak = weak.first().map(|(.., result)| {
        format!("{}, then run this again; for other ways: accord explain weak-test", result.help())
    });
    let rows = proved.report.acceptance_coverage.iter();
    let uncited = rows.filter(|row| row.is_open() && row.evidence.is_empty());
    let uncited = Vec::from_iter(uncited.map(|row| format!("{}/{}", row.spec, row.id)));
    let for_uncited = (!uncited.is_empty()).then(|| {
        format!("name a test after {}, then run this again", shortened(&uncited.join(", "), 200))
    });
    let step = if let Some(step) = &for_weak {
        step
    } else if proved.has_never_red() {
        "make each test that is not red check what the change adds, or end its requirement with \
         `@guard`"
    } else if let Some(step) = for_uncited.as_ref().filter(|_| proved.has_passed()) {
        step
    } else if proved.has_passed() {
        "commit, and merge; `accord gate` shows whether git will accept it"
    } else if broken > 0
        || proved.test_runs.values().any(|test_run| test_run.rerun == Some(Rerun::PassesOnBase))
    {
        "fix the code; if landed behaviour is meant to change, `accord gate` says how"
    } else {
        "fix what is listed above, then run this again"
    };
    let met = proved.wishes.iter().filter(|wish| !wish.status.is_failing()).count();
    let wishes = count(proved.wishes.len(), "wish", "wishes");
    let tallies = [
        (!proved.test_runs.is_empty()).then(|| format!("{passed} of {total} passed.\n")),
        (!weak.is_empty()).then(|| {
            format!(
                "{} would pass on wrong code too.\n",
                count(weak.len(), "criterion", "criteria")
            )
        }),
        (!proved.wishes.is_empty()).then(|| format!("{met} of {wishes} met.\n")),
    ];
    tallies.into_iter().flatten().collect::<String>() + &next_step(step)
}

/// What `gate --prove` ran: each failure with its output, then the totals.
pub(crate) fn describe_test_runs(test_runs: &BTreeMap<Target, TestRun>) -> String {
    let mut text = String::new();
    let mut tests = 0;
    let mut checks = 0;
    let mut passed = 0;
    for (target, test_run) in test_runs {
        if test_run.outcome == Outcome::Passed {
            passed += 1;
        } else {
            text += &failure_line("Failed", format_args!("{target} {}", test_run.outcome));
            text += &quote_output(&test_run.output);
        }
        if matches!(test_run.outcome, Outcome::Passed | Outcome::Failed | Outcome::TimedOut) {
            *if matches!(target, Target::Check(_)) { &mut checks } else { &mut tests } += 1;
        }
    }
    let of_tests = count(tests, "test", "tests");
    let of_checks = count(checks, "check", "checks");
    text + &match (tests, checks) {
        (0, 0) => "No test or check ran.\n".to_owned(),
        (_, 0) => format!("{of_tests} ran, {passed} passed.\n"),
        (0, _) => format!("{of_checks} ran, {passed} passed.\n"),
        _ => format!("{of_tests} and {of_checks} ran, {passed} passed.\n"),
    }
}
