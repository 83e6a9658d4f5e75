//! Python tests, the specs that cite them, and a report in which they pass.

use std::fmt::Write;
use std::ops::Range;

use anyhow::Result;

use crate::scratch::Scratch;

/// Starts a repository on a work branch. Its `proof.command` only copies `../report.xml`, so that
/// running the tests takes no time.
pub(super) fn start(scratch: &Scratch) -> Result<()> {
    scratch.run(&["git", "init", "-q"])?;
    let command = "true {files} && cp ../report.xml {junit}";
    scratch.write("accord.toml", format!("[proof]\ncommand = \"{command}\"\n"))?;
    scratch.commit("Start")?;
    scratch.run(&["git", "switch", "-q", "-c", "work"]).map(drop)
}

/// Writes `specs` specs, each with a test file of its own, and their report.
pub(super) fn write(scratch: &Scratch, specs: Range<usize>, tests_each: usize) -> Result<()> {
    let mut report = String::from("<testsuite>\n");
    for spec in specs {
        let mut tests = String::new();
        let mut rows = String::new();
        let mut scenarios = String::new();
        for n in 1..=tests_each {
            let evidence = format!("tests/test_{spec}.py::test_{n}");
            writeln!(tests, "def test_{n}():\n    assert part({n})\n")?;
            writeln!(rows, "| AC-{n:03} | Part {n} works. | implemented | {evidence} |")?;
            writeln!(scenarios, "  Scenario: AC-{n:03} Part {n}\n    Then it works")?;
            writeln!(report, "<testcase classname=\"tests.test_{spec}\" name=\"test_{n}\"/>")?;
        }
        scratch.write(&format!("tests/test_{spec}.py"), tests)?;
        scratch.write(&format!("wiki/specs/spec-{spec}.md"), spec_text(&rows, &scenarios))?;
    }
    scratch.write("../report.xml", report + "</testsuite>\n")
}

pub(super) fn spec_text(rows: &str, scenarios: &str) -> String {
    let head = "| ID | Requirement | Status | Evidence |\n| --- | --- | --- | --- |";
    format!(
        "# Spec: Parts\n\n## Acceptance Contract\n\n{head}\n{rows}\n## Acceptance \
         criteria\n\n```gherkin\nFeature: Parts\n{scenarios}```\n"
    )
}
