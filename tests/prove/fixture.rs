//! A repository that demands proof, whose evidence is checks, which are quick.

use crate::sandbox::{Run, Sandbox};

/// `check:NAME` passes while NAME.txt has the word `ok`.
const POLICY: &str = "[gate]\nrequire_proof = true\n\n\
    [checks.lock]\ncommand = 'grep ok lock.txt'\n\n\
    [checks.cart]\ncommand = 'grep ok cart.txt'\n\n\
    [checks.mail]\ncommand = 'grep ok mail.txt'\n\n";

/// A repository with [`POLICY`] and `more` as its settings.
pub(super) fn requiring_proof(more: &str) -> Sandbox {
    let work = Sandbox::repo();
    work.write("accord.toml", format!("{POLICY}{more}"));
    work.write("shared.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n").commit("Demand proof");
    work
}

/// As [`requiring_proof`], for checks that stand for any command and do not test the change.
pub(super) fn requiring_any_pass(more: &str) -> Sandbox {
    requiring_proof(&format!("{more}[proof]\nstrength = 'off'\n"))
}

pub(super) fn spec_path(slug: &str) -> String {
    format!("wiki/specs/{slug}.md")
}

/// Each row is a status and its evidence.
pub(super) fn write_spec(work: &Sandbox, slug: &str, rows: &[(&str, &str)]) {
    let mut table = String::new();
    let mut scenarios = String::new();
    for (number, (status, evidence)) in (1..).zip(rows) {
        table += &format!("| AC-00{number} | Part {number} works. | {status} | {evidence} |\n");
        scenarios += &format!("  Scenario: AC-00{number} Part {number}\n    Then it works\n");
    }
    let text = format!(
        "# Spec: {slug}\n\n## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n\
         | - | - | - | - |\n{table}\n## Acceptance criteria\n\n```gherkin\nFeature: {slug}\n{scenarios}```\n"
    );
    work.write(&spec_path(slug), text);
}

pub(super) fn statuses(work: &Sandbox, slug: &str) -> Vec<String> {
    let text = work.read(&spec_path(slug));
    let rows = text.lines().filter(|line| line.starts_with("| AC-"));
    rows.map(|row| row.split('|').nth(3).unwrap().trim().to_owned()).collect()
}

/// A branch from main whose one criterion cites `check:{check}`. Nothing is run or committed.
pub(super) fn start(work: &Sandbox, name: &str, check: &str) {
    work.git(&format!("switch -q -c {name} main")).ok();
    write_spec(work, name, &[("implemented", &format!("check:{check}"))]);
    work.write(&format!("{name}.txt"), "ok\n");
}

/// A branch that is proven, then committed. Ends on main.
pub(super) fn proven(work: &Sandbox, name: &str) {
    start(work, name, name);
    work.accord("prove").ok();
    work.commit("Finish");
    work.git("switch -q main").ok();
}

pub(super) fn prove(work: &Sandbox, flags: &str) -> Run {
    work.accord(&format!("prove --format json {flags}"))
}

/// Each result as `target outcome`.
pub(super) fn results(run: &Run) -> Vec<String> {
    let line = |result: &serde_json::Value| {
        format!("{} {}", result["target"].as_str().unwrap(), result["outcome"].as_str().unwrap())
    };
    run.json()["results"].as_array().unwrap().iter().map(line).collect()
}
