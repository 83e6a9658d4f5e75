//! Citing evidence with accord's commands, and finding it in a real repository.

mod commands;
mod evidence;

use crate::sandbox::{EVIDENCE, Run, SPEC, Sandbox, TESTS};

const REAL_TEST: &str = "#[test]\nfn locks_on_fifth() {\n    assert!(shop::is_locked(5));\n}\n";
const HOLLOW_TEST: &str = "#[test]\nfn locks_on_fifth() {\n    todo!()\n}\n";

/// A spec with one criterion for each status and evidence.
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
