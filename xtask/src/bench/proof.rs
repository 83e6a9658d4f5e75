//! `accord prove` beside the `cargo test` that runs the same tests.

use std::fmt::Write;
use std::fs::File;
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::timing::{medians, row};
use crate::scratch::Scratch;

const FILES: usize = 4;
const TESTS: usize = 100;

pub(super) fn rows(scratch: &Scratch, runs: u16) -> Result<()> {
    fixture(scratch)?;
    let (ours, theirs) = (["accord", "prove", "sums"], ["cargo", "test"]);
    let said = scratch.run(&ours)?;
    ensure!(said.contains(&format!("{TESTS} of {TESTS} passed")), "not all were proven:\n{said}");
    let passed = scratch.run(&theirs)?.matches(" ... ok").count();
    ensure!(passed == TESTS, "cargo passed {passed} of {TESTS} tests");

    let commands = || [scratch.command(&ours), scratch.command(&theirs)];
    let edit =
        || Ok(File::open(scratch.folder().join("src/lib.rs"))?.set_modified(SystemTime::now())?);
    let work = format!("`prove`, {TESTS} cited tests");
    let times = medians(commands(), runs.min(10), edit)?;
    row(&format!("{work}, after an edit"), times, "`cargo test`", "1.2");
    let times = medians(commands(), runs.min(30), || Ok(()))?;
    row(&format!("{work}, already built"), times, "`cargo test`", "1.2");
    Ok(())
}

/// A crate whose only tests are the cited ones, each of which takes next to no time.
fn fixture(scratch: &Scratch) -> Result<()> {
    scratch.run(&["git", "init", "-q"])?;
    let package = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";
    scratch.write("Cargo.toml", format!("{package}\n[lib]\ntest = false\ndoctest = false\n"))?;
    scratch.write("src/lib.rs", "pub fn sum(to: usize) -> usize {\n    (1..=to).sum()\n}\n")?;
    let (mut files, mut rows, mut scenarios) =
        ([const { String::new() }; FILES], String::new(), String::new());
    for n in 1..=TESTS {
        let (file, sum) = (n % FILES, n * (n + 1) / 2);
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
    let head = "| ID | Requirement | Status | Evidence |\n| --- | --- | --- | --- |";
    let spec = format!(
        "# Spec: Sums\n\n## Acceptance Contract\n\n{head}\n{rows}\n## Acceptance \
         criteria\n\n```gherkin\nFeature: Sums\n{scenarios}```\n"
    );
    scratch.write("wiki/specs/sums.md", spec)?;
    scratch.run(&["cargo", "generate-lockfile"])?;
    scratch.commit("Add sums")
}
