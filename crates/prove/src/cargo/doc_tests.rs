//! Runs the examples in the comments of cited items, with `cargo test --doc`.

use accord_gate::{Outcome, Target, TestRun};
use accord_os::RealPath;
use accord_source::rust::OWN_DOCS;

use super::build;
use super::libtest::{self, Verdict};
use super::locate::BuildTarget;
use super::naming::CitedTest;
use super::options::Options;
use crate::job::Job;
use crate::process::{Interrupted, ProcessOutput};
use crate::results::{from_process, not_run};

/// A result for each of `cited`, which are items of `unit`.
pub(super) fn run<'a>(
    job: &Job<'_>,
    unit: &BuildTarget,
    cited: &[CitedTest<'a>],
) -> Result<Vec<(&'a Target, TestRun)>, Interrupted> {
    let for_all =
        |test_run: TestRun| cited.iter().map(|it| (it.target, test_run.clone())).collect();
    if cited.is_empty() || !unit.target.doctest {
        let why = "cargo runs doc tests only for a library that does not have `doctest = false`";
        return Ok(for_all(not_run(Outcome::Absent, why)));
    }
    let mut arguments = Options::new(&job.policy.proof.cargo_args, &[unit]).cargo;
    arguments.retain(|word| !["--lib", "--all-targets", "--tests"].contains(&word.as_str()));
    arguments.insert(0, "--doc".into());
    // rustdoc splits a filter at its spaces, so the file and the item cannot be given together.
    let filters = cited.iter().filter_map(|test| match test.path.last()?.as_str() {
        OWN_DOCS => test.file.file_name()?.to_str(),
        item => Some(item),
    });
    let filters = Vec::from_iter(filters);
    let label = format!("cargo test {} -- {}", arguments.join(" "), filters.join(" "));
    Ok(match build::run_doc_tests(job, unit, &arguments, &filters, &label)? {
        Ok(ran) => cited.iter().map(|it| (it.target, result_of(it, unit, &ran, &label))).collect(),
        Err(test_run) => for_all(test_run),
    })
}

fn result_of(
    cited: &CitedTest<'_>,
    unit: &BuildTarget,
    ran: &ProcessOutput,
    label: &str,
) -> TestRun {
    let is_own = |(name, _): &(&str, Verdict)| {
        // `no_run` only compiles an example.
        !name.ends_with(" - compile") && is_example_of(name, cited, unit)
    };
    let own = Vec::from_iter(libtest::printed(&ran.stdout).filter(is_own));
    let with = |wanted| own.iter().find(|(_, verdict)| *verdict == wanted).map(|(name, _)| *name);
    let (outcome, output) = match (with(Verdict::Failed), with(Verdict::Ok)) {
        (Some(name), _) => {
            let name = name.trim_end_matches(" - compile fail");
            let printed = libtest::captured(&ran.stdout).get(name).copied().unwrap_or_default();
            let is_built = !printed.contains("Couldn't compile the test");
            let outcome = if is_built { Outcome::Failed } else { Outcome::Broken };
            (outcome, format!("{printed}\ntest {name} ... FAILED"))
        }
        (None, Some(name)) => (Outcome::Passed, format!("test {name} ... ok")),
        _ if !own.is_empty() => (Outcome::Ignored, "rustdoc ignores its examples".into()),
        _ => (Outcome::Absent, format!("rustdoc ran no example of it\n{}", ran.stderr)),
    };
    from_process(ran, outcome, label, &output)
}

/// Whether `name`, such as `src/lib.rs - auth::Lock<T>::open (line 5)`, is an example of `cited`.
fn is_example_of(name: &str, cited: &CitedTest<'_>, unit: &BuildTarget) -> bool {
    let Some((file, rest)) = name.split_once(" - ") else { return false };
    let item = rest.split("(line ").next().unwrap_or_default().trim();
    let item = plain_path(item);
    let own = plain_path(&cited.path[cited.file_depth..].join("::"));
    let is_item = match &own[..] {
        [only] if only == OWN_DOCS => item == cited.path[..cited.file_depth],
        _ => item.ends_with(&own),
    };
    is_item && unit.workspace.join(file).real_path().is_ok_and(|file| file == cited.file)
}

/// The parts of an item's path, without the parameters of its types.
fn plain_path(path: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let mut plain = String::new();
    for c in path.chars() {
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ if depth == 0 => plain.push(c),
            _ => {}
        }
    }
    plain.split("::").filter(|part| !part.is_empty()).map(str::to_owned).collect()
}
