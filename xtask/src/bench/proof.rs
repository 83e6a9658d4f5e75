//! `accord prove` beside the `cargo test` that runs the same tests, and how its own time grows.

use std::fmt::Write;
use std::fs::File;
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::python_fixture;
use super::timing::{medians, print_row};
use crate::scratch::Scratch;

const FILES: usize = 4;
const TESTS: usize = 100;

pub(super) fn rows(scratch: &Scratch, runs: u16) -> Result<()> {
    fixture(scratch)?;
    let ours = ["accord", "prove", "sums"];
    let theirs = ["cargo", "test"];
    let printed = scratch.run(&ours)?;
    ensure!(
        printed.contains(&format!("{TESTS} of {TESTS} passed")),
        "not all were proven:\n{printed}"
    );
    let passed = scratch.run(&theirs)?.matches(" ... ok").count();
    ensure!(passed == TESTS, "cargo passed {passed} of {TESTS} tests");

    let commands = || [scratch.command(&ours), scratch.command(&theirs)];
    let edit =
        || Ok(File::open(scratch.folder().join("src/lib.rs"))?.set_modified(SystemTime::now())?);
    let work = format!("`prove`, {TESTS} cited tests");
    let times = medians(commands(), runs.min(10), edit)?;
    print_row(&format!("{work}, after an edit"), times, "`cargo test`", "1.2");
    let times = medians(commands(), runs.min(30), || Ok(()))?;
    print_row(&format!("{work}, already built"), times, "`cargo test`", "1.5");
    Ok(())
}

/// The runner takes no time here, so all that is timed is accord's own work.
pub(super) fn growth(fresh: &dyn Fn() -> Result<Scratch>, specs: usize, runs: u16) -> Result<()> {
    const PROVE: [&str; 3] = ["accord", "prove", "--all"];
    let tenth = specs.div_ceil(10);
    for (work, sizes) in [
        (format!("{} specs of 8 tests", tenth * 10), [(tenth * 10, 8), (tenth, 8)]),
        (format!("one spec of {} tests", tenth * 80), [(1, tenth * 80), (1, tenth * 8)]),
    ] {
        let scratches = [fresh()?, fresh()?];
        for (scratch, (specs, tests_each)) in scratches.iter().zip(sizes) {
            python_fixture::start(scratch)?;
            python_fixture::write(scratch, 0..specs, tests_each)?;
            scratch.commit("Add the tests")?;
            let printed = scratch.run(&PROVE)?;
            let all = specs * tests_each;
            ensure!(printed.contains(&format!("{all} of {all} passed")), "not all were proven");
        }
        let commands = scratches.each_ref().map(|scratch| scratch.command(&PROVE));
        let times = medians(commands, runs.min(5), || Ok(()))?;
        print_row(&format!("`prove --all` of {work}"), times, "a tenth as many", "11");
    }
    Ok(())
}

/// A crate whose only tests are the cited ones, each of which takes next to no time.
fn fixture(scratch: &Scratch) -> Result<()> {
    scratch.run(&["git", "init", "-q"])?;
    let package = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";
    scratch.write("Cargo.toml", format!("{package}\n[lib]\ntest = false\ndoctest = false\n"))?;
    scratch.write("src/lib.rs", "pub fn sum(to: usize) -> usize {\n    (1..=to).sum()\n}\n")?;
    let mut files = [const { String::new() }; FILES];
    let mut rows = String::new();
    let mut scenarios = String::new();
    for n in 1..=TESTS {
        let file = n % FILES;
        let sum = n * (n + 1) / 2;
        writeln!(
            files[file],
            "#[test]\nfn sums_{n}() {{\n    assert_eq!(shop::sum({n}), {sum});\n}}"
        )?;
        writeln!(
            rows,
            "| AC-{n:03} | Sums to {n}. | implemented | tests/part_{file}.rs::sums_{n} |"
        )?;
        writeln!(scenarios, "  Scenario: AC-{n:03} Sums to {n}\n    Then the sum is {sum}")?;
    }
    for (file, tests) in files.iter().enumerate() {
        scratch.write(&format!("tests/part_{file}.rs"), tests)?;
    }
    scratch.write("wiki/specs/sums.md", python_fixture::spec_text(&rows, &scenarios))?;
    scratch.run(&["cargo", "generate-lockfile"])?;
    scratch.commit("Add sums")
}
