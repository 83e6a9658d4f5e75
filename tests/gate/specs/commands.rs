//! `spec set` and `spec check`.

use super::{branch, finished, spec};
use crate::sandbox::{EVIDENCE, SPEC};

#[test]
fn set_changes_only_the_two_cells() {
    let repo = branch();
    let saved = |rows| format!("\u{feff}{}", spec(rows).replace('\n', "\r\n"));
    repo.write(SPEC, saved(&[("blocked", "x"), ("partial", "y")]));
    for _ in 0..2 {
        let set = format!("spec set account-lockout AC-002 done --evidence {EVIDENCE}");
        repo.accord(&set).ok().says("1 of 2 covered");
        assert_eq!(repo.read(SPEC), saved(&[("blocked", "x"), ("implemented", EVIDENCE)]));
    }
    repo.accord("spec set account-lockout AC-002 partial").ok();
    assert_eq!(repo.read(SPEC), saved(&[("blocked", "x"), ("partial", EVIDENCE)]));
}

#[test]
fn set_keeps_a_title_with_marks_as_text() {
    let repo = branch();
    repo.write(SPEC, spec(&[("", "")])).write("a.test.js", "it('a | *b*, <c>', () => run())");
    repo.accord("spec set account-lockout AC-001 done --evidence '`a.test.js::a | *b*, <c>`'").ok();
    repo.gate("").passes("PASS");
}

#[test]
fn set_warns_of_a_claim_that_the_gate_will_refuse() {
    let repo = branch();
    repo.write(SPEC, spec(&[("", "")])).write("t.py", "def test_a():\n    pass\n");
    for (claim, warning) in [
        ("implemented", "no-evidence"),
        ("implemented --evidence t.py::test_a", "test-hollow"),
        ("waived", "no person has waived it"),
    ] {
        let run = repo.accord(&format!("spec set account-lockout AC-001 {claim}"));
        run.ok().says(warning).says("0 of 1 covered");
    }
}

#[test]
fn set_leaves_the_file_alone_on_bad_input() {
    let repo = branch();
    repo.write(SPEC, finished());
    repo.accord("spec set account-lockout AC-009 done").exits(2).says("AC-001");
    repo.accord("spec set account-lockout AC-001 nearly").exits(2).says("in-progress");
    repo.accord("spec set refunds AC-001 done").exits(2).says("account-lockout");
    assert_eq!(repo.read(SPEC), finished());
}

#[test]
fn check_allows_open_criteria_and_no_false_claim() {
    let repo = branch();
    repo.accord("spec check").exits(2).says("no spec");
    repo.write(SPEC, spec(&[("done", EVIDENCE), ("blocked", "")]));
    repo.accord("spec check").ok();
    repo.write("wiki/specs/refunds.md", spec(&[("done", "tests/gone.rs::x")]));
    assert_eq!(
        repo.accord("spec check --format json").exits(1).codes("error"),
        ["evidence-not-found"]
    );
    repo.accord("spec check account-lockout").ok();
    repo.write(SPEC, "# Nothing\n")
        .accord("spec check account-lockout")
        .exits(1)
        .says("no criteria");
}
