//! `spec waive`, `spec accept` and `expect override`, where nobody has to sign.

use crate::sandbox::{SPEC, Sandbox, WISHES};

const WHY: &str = "--reason 'the owner said so'";

fn feature() -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    repo
}

#[track_caller]
fn assert_untouched(repo: &Sandbox) {
    assert_eq!(repo.git("status --porcelain --ignored").ok().stdout, "");
}

#[test]
fn a_waiver_covers_one_criterion_in_one_wording() {
    let repo = feature();
    repo.accord("spec set account-lockout AC-001 waived").ok();
    repo.gate("").refuses("waiver-missing");
    repo.accord(&format!("spec waive account-lockout AC-001 {WHY}"))
        .ok()
        .says("1 of 1 covered")
        .never_says("warning");
    repo.gate("").passes("CONDITIONAL_PASS").says("waived by Test: the owner said so");
    repo.commit("Waive");
    repo.write(
        SPEC,
        repo.read(SPEC).replace('\n', "\r\n").replace("| Five failed", "| Five   failed"),
    );
    repo.gate("").passes("CONDITIONAL_PASS");
    repo.edit(SPEC, "Five   failed", "Six failed");
    repo.gate("").refuses("waiver-missing");

    let done = repo
        .accord(&format!("spec waive AUTH-0001 AC-001 --defer {WHY} --format json"))
        .ok()
        .json();
    assert_eq!(done["status"], "deferred");
    assert!(repo.exists(done["decision"]["path"].as_str().unwrap()));
    repo.gate("").passes("CONDITIONAL_PASS").says("deferred by Test");
}

#[test]
fn an_acceptance_covers_the_evidence_that_was_shown() {
    let repo = feature();
    repo.accord(&format!("spec accept account-lockout AC-001 {WHY}"))
        .exits(1)
        .says("cites no evidence");
    assert_untouched(&repo);
    repo.accord(
        "spec set account-lockout AC-001 implemented --evidence 'manual: it locked, twice'",
    )
    .ok();
    repo.gate("").refuses("acceptance-missing");
    repo.accord(&format!("spec accept account-lockout AC-001 {WHY}")).ok();
    repo.gate("").passes("PASS");
    repo.edit(SPEC, "it locked, twice", "it may lock");
    repo.gate("").refuses("acceptance-missing");
    repo.accord(&format!(
        "spec accept account-lockout AC-001 --evidence 'manual: a | b *c*' {WHY}"
    ))
    .ok();
    repo.gate("").passes("PASS");
    // An acceptance is no waiver, and does not make a missing test exist.
    repo.accord("spec set account-lockout AC-001 waived").ok();
    repo.gate("").refuses("waiver-missing");
    let accept = format!("spec accept account-lockout AC-001 --evidence t.py::test_a {WHY}");
    repo.accord(&accept).exits(1).says("there is no test");
    repo.write("t.py", "def test_a():\n    assert a()\n").accord(&accept).ok();
    repo.write("t.py", "").gate("").refuses("incomplete-scope");
}

#[test]
fn an_acceptance_stands_in_for_proof_of_a_file() {
    let repo = Sandbox::with_config("[gate]\nrequire_proof = true\n");
    repo.start_feature("work")
        .accord("spec set account-lockout AC-001 implemented --evidence README.md")
        .ok();
    repo.gate("").refuses("evidence-unprovable");
    repo.accord(&format!("spec accept account-lockout AC-001 {WHY}")).ok();
    repo.gate("").passes("PASS");
}

#[test]
fn a_decision_that_cannot_be_made_changes_nothing() {
    let repo = feature();
    for (line, code, cause) in [
        ("spec waive account-lockout AC-001".to_owned(), 2, "--reason"),
        ("spec waive account-lockout AC-001 --reason ' '".into(), 2, "takes a reason"),
        (
            "spec accept account-lockout AC-001 --evidence README.md --reason ''".into(),
            2,
            "takes a reason",
        ),
        ("retire account-lockout --reason ''".into(), 2, "takes a reason"),
        ("allow README.md --reason ''".into(), 2, "takes a reason"),
        (format!("spec waive account-lockout AC-009 {WHY}"), 2, "no criterion AC-009"),
        (format!("spec waive other AC-001 {WHY}"), 2, "no spec `other`"),
        (format!("spec waive account-lockout AC-001 {WHY} --key nowhere"), 2, "no such file"),
        (format!("expect override AUTH-0001 no-guessing {WHY}"), 1, "is pending"),
        (
            format!("expect override AUTH-0001 no-guessing {WHY} --by agent --key k"),
            2,
            "cannot be signed",
        ),
    ] {
        repo.accord(&line).exits(code).says(cause);
        assert_untouched(&repo);
    }
    repo.write(".gitignore", ".accord/\n").commit("Ignore");
    repo.accord(&format!("spec waive account-lockout AC-001 {WHY}"))
        .exits(2)
        .says("git ignores .accord/");
    assert_untouched(&repo);
}

#[test]
fn an_override_serves_for_a_wish_that_was_reset_or_retired() {
    for status in ["pending", "n-a", "deleted"] {
        let repo = feature();
        repo.finish_feature()
            .accord("expect set AUTH-0001 no-guessing missed --reason 'it can be guessed'")
            .ok();
        repo.commit("Miss");
        repo.accord(&format!("expect set AUTH-0001 no-guessing {status} --reason 'never mind'"))
            .ok();
        repo.gate("").refuses("wish-reset");
        let before = repo.read(WISHES);
        repo.accord(&format!("expect override AUTH-0001 no-guessing {WHY}"))
            .ok()
            .says("tasks/AUTH-0001/0001-override");
        assert_eq!(repo.read(WISHES), before);
        repo.gate("").passes("CONDITIONAL_PASS").says("Test has allowed it");
    }
}

#[test]
fn only_an_operators_override_is_a_decision() {
    let repo = feature();
    repo.finish_feature()
        .accord("expect set AUTH-0001 no-guessing partial --reason 'half of it'")
        .ok();
    let line = format!("expect override AUTH-0001 no-guessing {WHY}");
    repo.accord(&format!("{line} --by agent --class external-blocker --artifact AUTH-0002")).ok();
    assert!(!repo.exists(".accord/decisions"));
    repo.accord(&line).ok();
    assert!(repo.exists(".accord/decisions/tasks/AUTH-0001"));
    repo.gate("").passes("CONDITIONAL_PASS");
}
