//! Tests whose results must be read from what their binary prints: those of a harness of the
//! project's own, and all others once libtest has no `--logfile`.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::expectations::budget::plain_output;
use accord_gate::{Outcome, TestRun};

use super::batch::{Listed, outcome_and_output, unfinished_outcome};
use super::libtest::{self, Verdict};
use super::naming::CitedTest;
use crate::job::Job;
use crate::process::{self, Interrupted, ProcessOutput};
use crate::results::from_process;

/// Runs each of `names` in a process of its own, so that no test can print another's result.
pub(super) fn run_each<'a>(
    job: &Job<'_>,
    listed: &Listed<'_>,
    names: BTreeSet<&'a str>,
) -> Result<BTreeMap<&'a str, TestRun>, Interrupted> {
    let run = |name: &'a str| {
        let (ran, label) = start(job, listed, &["--show-output", "--exact", name])?;
        let stdout = plain_output(&ran.stdout);
        // Benchmarks are filtered out too, but are not among the names.
        let summary = libtest::last_summary(&stdout).filter(|it| it[4] + 1 >= listed.names.len());
        let verdict = match (summary, ran.exit_code()) {
            (Some([1, 0, 0, 0, _]), Some(0)) => Some(Verdict::Ok),
            (Some([0, 0, 1, 0, _]), Some(0)) => Some(Verdict::Ignored(String::new())),
            (Some([0, 1, 0, 0, _]), _) => Some(Verdict::Failed),
            _ => None,
        };
        Ok((name, test_run(&ran, &label, name, verdict)))
    };
    names.into_iter().map(run).collect()
}

/// A result for each of `cited`, which are tests of a target with `harness = false`.
pub(super) fn run_own_harness(
    job: &Job<'_>,
    listed: &Listed<'_>,
    cited: &[CitedTest<'_>],
) -> Result<Vec<TestRun>, Interrupted> {
    let mut whole = None;
    let mut test_runs = Vec::new();
    for test in cited {
        let name = test.path[test.file_depth..].join("::");
        let alone;
        // One that lists its tests as libtest does takes libtest's filters too.
        let (ran, label) = match &mut whole {
            _ if listed.names.iter().any(|it| without_kind(it) == name) => {
                alone = start(job, listed, &["--exact", &name])?;
                &alone
            }
            Some(whole) => &*whole,
            None => whole.insert(start(job, listed, &[])?),
        };
        let stdout = plain_output(&ran.stdout);
        let verdicts = Vec::from_iter(libtest::printed(&stdout));
        let own = || {
            verdicts.iter().filter(|(printed, _)| without_kind(printed) == name).map(|(_, it)| it)
        };
        let has_failure = verdicts.iter().any(|(_, verdict)| *verdict == Verdict::Failed);
        let has_ended =
            stdout.contains("test result: ") && (ran.exit_code() == Some(0) || has_failure);
        test_runs.push(match own().find(|it| **it != Verdict::Ok).or(own().next()) {
            None if has_ended => {
                let why = format!("its harness printed no result for `{name}`\n{}", ran.output());
                from_process(ran, Outcome::Absent, label, &why)
            }
            verdict => test_run(ran, label, &name, verdict.filter(|_| has_ended).cloned()),
        });
    }
    Ok(test_runs)
}

/// `name` without the `[kind]` that libtest-mimic may put before it.
fn without_kind(name: &str) -> &str {
    let rest = name.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    rest.map_or(name, |(_, name)| name.trim_start())
}

/// Runs the binary. Gives its output, and the command with which a person would do so.
fn start(
    job: &Job<'_>,
    listed: &Listed<'_>,
    arguments: &[&str],
) -> Result<(ProcessOutput, String), Interrupted> {
    let binary = listed.binary;
    let mut command = binary.launch.command();
    let given = binary.libtest_arguments.iter().filter(|word| !arguments.contains(&word.as_str()));
    command.args(given).args(arguments);
    let label = format!("{} -- {}", binary.command_line, arguments.join(" "));
    let label = label.trim_end_matches(" -- ").to_owned();
    let timeout = job.limited(job.timeout());
    Ok((process::run(job.sandbox.confine(command), &label, timeout, job.progress)?, label))
}

fn test_run(ran: &ProcessOutput, label: &str, name: &str, verdict: Option<Verdict>) -> TestRun {
    let (outcome, output) = match verdict {
        Some(verdict) => outcome_and_output(name, verdict, &ran.output()),
        None => {
            let (outcome, why) = unfinished_outcome(ran);
            (outcome, format!("{why}\n{}", ran.output()))
        }
    };
    from_process(ran, outcome, label, &output)
}
