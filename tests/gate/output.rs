//! What `gate`, `status` and `explain` print.

use serde_json::{Value, json};

use crate::sandbox::{EVIDENCE, SPEC, Sandbox};

#[track_caller]
fn assert_has(found: &Value, wanted: &Value) {
    for (key, value) in wanted.as_object().unwrap() {
        assert_eq!(found.get(key), Some(value), "{key} of {found}");
    }
}

#[test]
fn the_json_has_the_promised_fields() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    let report = repo.gate("--head work").exits(1).json();
    let base = repo.rev("main");
    let head = repo.rev("work");
    assert_has(&report, &json!({"schema": 1, "verdict": "BLOCKED", "base": base, "head": head}));
    assert_has(
        &report["expectations"][0],
        &json!({"task": "AUTH-0001", "verdict": "PASS", "focus": []}),
    );
    assert_has(
        &report["acceptanceCoverage"][0],
        &json!({"spec": "account-lockout", "id": "AC-001", "status": "not-implemented", "covered": false, "evidence": []}),
    );
    let line = repo.read(SPEC).lines().position(|line| line.starts_with("| AC-001")).unwrap() + 1;
    let finding = &report["findings"][0];
    assert_has(
        finding,
        &json!({"code": "incomplete-scope", "severity": "error", "path": SPEC, "line": line}),
    );
    assert!(finding["help"].as_str().unwrap().contains("run: accord prove"));
    repo.accord("gate")
        .says("error[incomplete-scope]")
        .says(&format!("{SPEC}:{line}"))
        .says("| AC-001");

    let report = repo.finish_feature().gate("").passes("PASS").json();
    assert_has(&report["acceptanceCoverage"][0], &json!({"covered": true, "evidence": [EVIDENCE]}));
    repo.accord("gate").ok().says("checked 1 spec, 1 criterion, 1 task, 1 wish");
}

#[test]
fn status_shows_open_work_and_counts_the_rest() {
    let repo = Sandbox::repo();
    repo.accord("status").ok().says("accord new");
    repo.start_feature("work");
    repo.accord("status")
        .ok()
        .says("open: AC-001")
        .says("pending: no-guessing")
        .says("gives each cause");
    let open = repo.accord("status --format json").ok().json();
    assert_has(&open["specs"][0], &json!({"spec": "account-lockout", "covered": 0, "criteria": 1}));
    assert_has(&open, &json!({"schema": 1, "finished": 0}));

    repo.finish_feature()
        .accord("status")
        .ok()
        .says("Nothing is open")
        .never_says("account-lockout");
    assert_has(
        &repo.accord("status --format json").json(),
        &json!({"specs": [], "tasks": [], "finished": 2}),
    );
    repo.accord("status --all").ok().says("1/1").says("Nothing is open").never_says("each cause");
}

#[test]
fn status_shows_a_broken_spec_as_open() {
    let repo = Sandbox::repo();
    repo.write(SPEC, "# Spec\n").accord("status").ok().says("has errors");
}

#[test]
fn explain_needs_no_repository() {
    let folder = Sandbox::empty();
    folder.accord("explain").ok().says("spec-required").never_says("..\n");
    folder.accord("explain incomplete-scope").ok().says("(error)").says("Phase");
    folder.accord("explain no-such-code").exits(2).says("`accord explain` lists");
}
