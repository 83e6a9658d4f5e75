//! Specs before the gate: what they claim, and whether the tree bears it out.

mod commands;
mod evidence;
mod languages;
mod layouts;
mod phases;
mod recheck;

use crate::sandbox::{EVIDENCE, Run, SPEC, Sandbox, TESTS};

const REAL_TEST: &str = "#[test]\nfn locks_on_fifth() {\n    assert!(shop::is_locked(5));\n}\n";
const HOLLOW_TEST: &str = "#[test]\nfn locks_on_fifth() {\n    todo!()\n}\n";

/// A spec with one criterion for each status and evidence. The first row is on line 7.
fn spec(rows: &[(&str, &str)]) -> String {
    let mut table = String::new();
    let mut scenarios = String::new();
    for ((status, evidence), n) in rows.iter().zip(1..) {
        table += &format!("| AC-{n:03} | Rule {n} holds. | {status} | {evidence} |\n");
        scenarios += &format!("  Scenario: AC-{n:03} Rule {n}\n    Then rule {n} holds\n");
    }
    format!(
        "# Spec: Account lockout\n\n## Acceptance Contract\n\n\
         | ID | Requirement | Status | Evidence |\n| --- | --- | --- | --- |\n{table}\n\
         ## Acceptance criteria\n\n```gherkin\nFeature: Lockout\n{scenarios}```\n"
    )
}

fn finished() -> String {
    spec(&[("implemented", EVIDENCE)])
}

/// A feature branch that has a real test and no spec.
fn branch() -> Sandbox {
    let repo = Sandbox::repo();
    repo.git("switch -q -c work").ok();
    repo.write(TESTS, REAL_TEST);
    repo
}

fn judge(repo: &Sandbox, text: impl AsRef<[u8]>) -> Run {
    repo.write(SPEC, text).gate("")
}

/// Puts the work on `main`, and starts the branch `next` from there.
fn land(repo: &Sandbox) {
    repo.commit("Work");
    repo.git("branch -f main HEAD").ok();
    repo.git("switch -q -C next").ok();
}

/// Cites each piece of evidence in a row of its own, and compares the code of each row's error.
#[track_caller]
fn cite(repo: &Sandbox, cases: &[(&str, &str)]) {
    let rows: Vec<_> = cases.iter().map(|(evidence, _)| ("implemented", *evidence)).collect();
    let report = judge(repo, spec(&rows)).json();
    let findings = report["findings"].as_array().unwrap();
    let mut wrong = Vec::new();
    for (row, (evidence, wanted)) in cases.iter().enumerate() {
        let cause =
            findings.iter().find(|f| f["line"] == row + 7 && f["code"] != "incomplete-scope");
        let code = cause.map_or(COVERED, |finding| finding["code"].as_str().unwrap());
        if code != *wanted || report["acceptanceCoverage"][row]["covered"] != (*wanted == COVERED) {
            wrong.push(format!("{evidence}: wanted {wanted}, got {code}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const COVERED: &str = "covered";

#[test]
fn each_word_for_implemented_covers_a_criterion() {
    let words = ["implemented", "Implemented", "DONE", "verified", "passed", "**done**", "`done`"];
    let run = judge(&branch(), spec(&words.map(|word| (word, EVIDENCE)))).passes("PASS");
    assert_eq!(run.json()["acceptanceCoverage"][6]["status"], "implemented");
}

#[test]
fn no_other_status_does_even_with_evidence() {
    let words = [
        "not-implemented",
        "Not Implemented",
        "not_implemented",
        "in progress",
        "partial",
        "blocked",
        "",
        "waived",
        "deferred",
    ];
    let run = judge(&branch(), spec(&words.map(|word| (word, EVIDENCE))));
    let mut codes = run.exits(1).codes("error");
    codes.sort();
    assert_eq!(codes, [&["incomplete-scope"; 9][..], &["waiver-missing"; 2]].concat());
}

#[test]
fn an_unknown_status_is_an_error_that_names_it() {
    let repo = branch();
    for word in ["mostly done", "[~]", "n/a", "implemented?"] {
        judge(&repo, spec(&[(word, EVIDENCE)])).refuses("malformed-spec").says(word);
    }
}

#[test]
fn a_status_alone_covers_nothing() {
    let cells = ["", "-", "TBD", "n/a", "<!-- tests/lockout.rs::locks_on_fifth -->"];
    cite(&branch(), &cells.map(|cell| (cell, "no-evidence")));
}

#[test]
fn placeholders_are_refused_until_they_are_filled() {
    let repo = branch();
    for text in ["TODO", "TBD", "<requirement>", "TODO(accord): say what must hold"] {
        judge(&repo, finished().replace("Rule 1 holds.", text)).refuses("placeholder");
    }
    judge(&repo, finished().replace("Then rule 1 holds", "Then TODO")).refuses("placeholder");
    judge(&repo, finished().replace("Rule 1 holds.", "The TODO list is sorted.")).passes("PASS");
}

#[test]
fn files_outside_the_list_warn_and_do_not_block() {
    let repo = branch();
    let text = finished()
        + "\n## Files expected to be touched\n\n- `src/lock.rs` (new)\n- docs/\n* web/**/*.ts\n";
    for path in
        ["src/lock.rs", "docs/a/b.md", "web/a/b.ts", "Cargo.lock", ".cursor/plans/a.plan.md"]
    {
        repo.write(path, "x\n");
    }
    judge(&repo, &text).passes("PASS").never_says("unlisted-files");
    repo.write("src/billing.rs", "x\n");
    let run = judge(&repo, &text).passes("PASS").says("src/billing.rs");
    assert_eq!(run.codes("warning"), ["unlisted-files"]);
    judge(&repo, finished()).passes("PASS").never_says("unlisted-files");
}

#[test]
fn a_title_with_a_comma_is_cited_as_one_test() {
    let repo = Sandbox::repo();
    repo.start_feature("lockout");
    repo.write("a.test.ts", "it('locks, then unlocks', () => { lock() })\n");
    let title = "a.test.ts::locks, then unlocks";
    repo.accord(&format!("spec set account-lockout AC-001 implemented --evidence '{title}'")).ok();
    repo.accord(&format!("expect link AUTH-0001 no-guessing --proof '{title}'")).ok();
    assert!(repo.read("datarim/tasks/AUTH-0001-expectations.md").contains(&format!("`{title}`")));
    let row = repo.gate("").json()["acceptanceCoverage"][0].clone();
    assert_eq!((&row["evidence"][0], &row["covered"]), (&title.into(), &true.into()));
}
